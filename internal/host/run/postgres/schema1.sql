-- The tables are SQLite's, which docs/durable.md describes. Whatever a user can choose is bytea:
-- it holds any byte, and sorts by bytes whatever the database's encoding and collation.
--
-- Each write is one call of a function. So it takes one round trip, and a host that stops halfway holds no lock.
-- Locks are taken in one order: the run's row, then its ancestors' from the nearest, then its tenant's stripes.

CREATE SEQUENCE cellblock.run_numbers;

CREATE TABLE cellblock.runs (
	run            bigint PRIMARY KEY DEFAULT nextval('cellblock.run_numbers'),
	id             bytea NOT NULL UNIQUE,
	tenant         bytea NOT NULL,
	label          bytea NOT NULL,
	state          text NOT NULL,
	frames         bigint NOT NULL,
	entries        bigint NOT NULL,
	created_ms     bigint NOT NULL,
	updated_ms     bigint NOT NULL,
	bytes          bigint NOT NULL DEFAULT 0,
	snapshot_bytes bigint NOT NULL DEFAULT 0,
	metadata       bytea[] NOT NULL DEFAULT '{}',
	parent         bigint REFERENCES cellblock.runs,
	parent_entries bigint NOT NULL DEFAULT 0,
	parent_files   bigint NOT NULL DEFAULT 0,
	-- The lease. owner is new for each claim, and writes is the number of that claim's last write.
	owner          text,
	address        text NOT NULL DEFAULT '',
	epoch          bigint NOT NULL DEFAULT 0,
	expires        timestamptz NOT NULL DEFAULT '-infinity',
	writes         bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 70);
CREATE INDEX ON cellblock.runs (parent) WHERE parent IS NOT NULL;
CREATE INDEX ON cellblock.runs (created_ms, id);
CREATE INDEX ON cellblock.runs (tenant, created_ms, id);

-- alive is false of a deleted run whose forks share its rows: its id has gained a space, and its number.
CREATE FUNCTION cellblock.alive(_id bytea) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
	SELECT position(' '::bytea IN _id) = 0
$$;

CREATE TABLE cellblock.entries (
	run  bigint NOT NULL REFERENCES cellblock.runs ON DELETE CASCADE,
	seq  bigint NOT NULL,
	kind text NOT NULL,
	crc  bigint NOT NULL,
	head bytea NOT NULL,
	data bytea,
	PRIMARY KEY (run, seq)
);

CREATE TABLE cellblock.snapshots (
	run  bigint PRIMARY KEY REFERENCES cellblock.runs ON DELETE CASCADE,
	seq  bigint NOT NULL,
	crc  bigint NOT NULL,
	head bytea NOT NULL,
	data bytea NOT NULL
);

CREATE TABLE cellblock.requests (
	key   bytea PRIMARY KEY,
	body  bytea NOT NULL,
	run   bigint NOT NULL REFERENCES cellblock.runs ON DELETE CASCADE,
	frame bigint NOT NULL,
	seq   bigint NOT NULL
);
CREATE INDEX ON cellblock.requests (run);

CREATE TABLE cellblock.files (
	run     bigint NOT NULL REFERENCES cellblock.runs ON DELETE CASCADE,
	seq     bigint NOT NULL,
	frame   bigint NOT NULL,
	crc     bigint NOT NULL,
	changes bytea NOT NULL,
	PRIMARY KEY (run, seq)
);

CREATE TABLE cellblock.chunks (
	chunk  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	tenant bytea NOT NULL,
	hash   bytea NOT NULL,
	bytes  bigint NOT NULL,
	data   bytea,
	UNIQUE (tenant, hash)
);

CREATE TABLE cellblock.run_chunks (
	run   bigint NOT NULL REFERENCES cellblock.runs ON DELETE CASCADE,
	hash  bytea NOT NULL,
	chunk bigint NOT NULL REFERENCES cellblock.chunks,
	seq   bigint NOT NULL DEFAULT 0,
	PRIMARY KEY (run, hash)
);
CREATE INDEX ON cellblock.run_chunks (chunk);

-- Not compressed: that would spend the one database's CPU, while locks are held.
ALTER TABLE cellblock.entries ALTER data SET STORAGE EXTERNAL;
ALTER TABLE cellblock.snapshots ALTER data SET STORAGE EXTERNAL;
ALTER TABLE cellblock.chunks ALTER data SET STORAGE EXTERNAL;

-- A tenant's totals are the sum of up to 16 stripes, which triggers keep. With one row,
-- each of its commits would wait for the last to reach the disk.
CREATE TABLE cellblock.usage (
	tenant bytea NOT NULL,
	stripe int NOT NULL,
	runs   bigint NOT NULL DEFAULT 0,
	bytes  bigint NOT NULL DEFAULT 0,
	PRIMARY KEY (tenant, stripe)
) WITH (fillfactor = 20);

CREATE FUNCTION cellblock.now_ms() RETURNS bigint LANGUAGE sql AS $$
	SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint
$$;

-- sync makes this transaction wait for the disk. A setting that also waits for standbys is left as it is.
CREATE FUNCTION cellblock.sync() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
	IF current_setting('synchronous_commit') = 'off' THEN
		PERFORM set_config('synchronous_commit', 'on', true);
	END IF;
	RETURN true;
END $$;

-- add_usage locks this transaction's stripe.
CREATE FUNCTION cellblock.add_usage(_tenant bytea, _runs bigint, _bytes bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO cellblock.usage AS u VALUES (_tenant, pg_backend_pid() % 16, _runs, _bytes)
	ON CONFLICT (tenant, stripe) DO UPDATE SET runs = u.runs + _runs, bytes = u.bytes + _bytes WHERE _runs <> 0 OR _bytes <> 0;
END $$;

-- lock_tenant locks every stripe. It comes before a chunk is added or dropped, too.
CREATE FUNCTION cellblock.lock_tenant(_tenant bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO cellblock.usage AS u (tenant, stripe) SELECT _tenant, generate_series(0, 15)
	ON CONFLICT (tenant, stripe) DO UPDATE SET runs = u.runs WHERE false;
END $$;

-- check_quota gives an error code unless that much more fits, as far as can be seen. A maximum of 0 is none.
CREATE FUNCTION cellblock.check_quota(_tenant bytea, _runs bigint, _max_runs bigint, _bytes bigint, _max_bytes bigint)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	RETURN (SELECT CASE
		WHEN _max_runs > 0 AND coalesce(sum(runs), 0) + _runs > _max_runs THEN 'CB003'
		WHEN _max_bytes > 0 AND coalesce(sum(bytes), 0) + _bytes > _max_bytes THEN 'CB002'
	END FROM cellblock.usage WHERE tenant = _tenant);
END $$;

-- admit refuses what would pass a quota, exactly. What has not committed yet is one write in each other stripe,
-- of at most one run and 256 KiB. While all that would fit, one stripe is lock enough.
CREATE FUNCTION cellblock.admit(_tenant bytea, _runs bigint, _max_runs bigint, _bytes bigint, _max_bytes bigint)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
	small CONSTANT bigint := 262144;
	refusal text;
BEGIN
	IF _max_runs = 0 AND _max_bytes = 0 THEN
		RETURN;
	END IF;
	IF _bytes <= small AND cellblock.check_quota(_tenant, 32, _max_runs, 32 * small, _max_bytes) IS NULL THEN
		PERFORM cellblock.add_usage(_tenant, 0, 0);
		IF cellblock.check_quota(_tenant, 16, _max_runs, 16 * small, _max_bytes) IS NULL THEN
			RETURN;
		END IF;
		-- To take the other stripes now could deadlock. The host tries again.
		RAISE serialization_failure;
	END IF;
	PERFORM cellblock.lock_tenant(_tenant);
	refusal := cellblock.check_quota(_tenant, _runs, _max_runs, _bytes, _max_bytes);
	IF refusal IS NOT NULL THEN
		RAISE 'over the quota' USING ERRCODE = refusal;
	END IF;
END $$;

CREATE FUNCTION cellblock.count_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	IF TG_OP = 'UPDATE' THEN
		PERFORM cellblock.add_usage(new.tenant, cellblock.alive(new.id)::int - cellblock.alive(old.id)::int,
			new.bytes + new.snapshot_bytes - old.bytes - old.snapshot_bytes);
	ELSIF TG_OP = 'INSERT' THEN
		PERFORM cellblock.add_usage(new.tenant, cellblock.alive(new.id)::int, new.bytes + new.snapshot_bytes);
	ELSE
		PERFORM cellblock.sync();
		IF EXISTS (SELECT FROM cellblock.run_chunks WHERE run = old.run) THEN
			PERFORM cellblock.lock_tenant(old.tenant);
		END IF;
		PERFORM cellblock.add_usage(old.tenant, -cellblock.alive(old.id)::int, -old.bytes - old.snapshot_bytes);
	END IF;
	RETURN old;
END $$;
CREATE TRIGGER count_run AFTER INSERT OR UPDATE OF id, bytes, snapshot_bytes ON cellblock.runs FOR EACH ROW EXECUTE FUNCTION cellblock.count_run();
CREATE TRIGGER discount_run BEFORE DELETE ON cellblock.runs FOR EACH ROW EXECUTE FUNCTION cellblock.count_run();

CREATE FUNCTION cellblock.count_snapshot() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	UPDATE cellblock.runs SET snapshot_bytes = coalesce(octet_length(new.head) + octet_length(new.data), 0) WHERE run = coalesce(new.run, old.run);
	RETURN NULL;
END $$;
CREATE TRIGGER count_snapshot AFTER INSERT OR UPDATE OR DELETE ON cellblock.snapshots FOR EACH ROW EXECUTE FUNCTION cellblock.count_snapshot();

CREATE FUNCTION cellblock.count_chunk() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	PERFORM cellblock.add_usage(coalesce(new.tenant, old.tenant), 0, coalesce(new.bytes, -old.bytes));
	RETURN NULL;
END $$;
CREATE TRIGGER count_chunk AFTER INSERT OR DELETE ON cellblock.chunks FOR EACH ROW EXECUTE FUNCTION cellblock.count_chunk();

CREATE FUNCTION cellblock.drop_unused_chunk() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	DELETE FROM cellblock.chunks WHERE chunk = old.chunk AND NOT EXISTS (SELECT FROM cellblock.run_chunks WHERE chunk = old.chunk);
	RETURN NULL;
END $$;
CREATE TRIGGER drop_unused_chunk AFTER DELETE ON cellblock.run_chunks FOR EACH ROW EXECUTE FUNCTION cellblock.drop_unused_chunk();

CREATE FUNCTION cellblock.add_chunks(_run bigint, _tenant bytea, _hashes bytea[], _weights bigint[], _datas bytea[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
	INSERT INTO cellblock.chunks (tenant, hash, bytes, data) SELECT _tenant, * FROM unnest(_hashes, _weights, _datas) ON CONFLICT DO NOTHING;
	INSERT INTO cellblock.run_chunks SELECT _run, hash, chunk,
		coalesce((SELECT max(seq) + 1 FROM cellblock.files WHERE run = _run), (SELECT parent_files FROM cellblock.runs WHERE run = _run))
	FROM cellblock.chunks WHERE tenant = _tenant AND hash = ANY (_hashes) ON CONFLICT DO NOTHING;
END $$;

-- write is a store.Write. It does nothing twice, so a host that lost the answer asks again.
CREATE FUNCTION cellblock.write(
	_run bigint, _owner text, _epoch bigint, _write bigint, _lease interval,
	_max_bytes bigint, _room bigint, _bytes bigint, _state text, _frames bigint,
	_seqs bigint[], _kinds text[], _crcs bigint[], _heads bytea[], _datas bytea[],
	_key bytea, _body bytea, _request_frame bigint, _request_seq bigint,
	_files_seq bigint, _files_frame bigint, _files_crc bigint, _changes bytea,
	_snapshot_seq bigint, _snapshot_crc bigint, _snapshot_head bytea, _snapshot bytea,
	_hashes bytea[], _weights bigint[], _chunks bytea[]
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
	held record;
BEGIN
	PERFORM cellblock.sync();
	SELECT tenant, writes INTO held FROM cellblock.runs WHERE run = _run AND owner = _owner AND epoch = _epoch FOR NO KEY UPDATE;
	-- A database that was restored, or a standby that lagged, may lack earlier writes. This one would leave a gap.
	IF NOT FOUND OR held.writes < _write - 1 THEN
		RAISE 'the lease is gone' USING ERRCODE = 'CB001';
	ELSIF held.writes >= _write THEN
		-- This commit waits for the disk and the standbys, and so vouches for the first.
		UPDATE cellblock.runs SET expires = clock_timestamp() + _lease WHERE run = _run;
		RETURN;
	END IF;
	IF _hashes IS NOT NULL THEN
		PERFORM cellblock.lock_tenant(held.tenant);
		PERFORM cellblock.add_chunks(_run, held.tenant, _hashes, _weights, _chunks);
		IF cellblock.check_quota(held.tenant, 0, 0, 0, _max_bytes) IS NOT NULL THEN
			RAISE 'over the quota' USING ERRCODE = 'CB002';
		END IF;
	END IF;
	IF _room > 0 AND _max_bytes > 0 THEN
		PERFORM cellblock.admit(held.tenant, 0, 0, _room, _max_bytes);
	END IF;
	UPDATE cellblock.runs SET
		writes = _write, expires = clock_timestamp() + _lease, bytes = bytes + _bytes,
		state = coalesce(nullif(_state, ''), state), frames = greatest(frames, _frames), entries = greatest(_seqs[cardinality(_seqs)] + 1, entries),
		updated_ms = CASE WHEN _bytes > 0 THEN cellblock.now_ms() ELSE updated_ms END
	WHERE run = _run;
	IF _key IS NOT NULL THEN
		INSERT INTO cellblock.requests VALUES (_key, _body, _run, _request_frame, _request_seq) ON CONFLICT DO NOTHING;
		IF NOT FOUND THEN
			RAISE 'the key is recorded already' USING ERRCODE = 'CB004';
		END IF;
	END IF;
	IF _seqs IS NOT NULL THEN
		INSERT INTO cellblock.entries SELECT _run, * FROM unnest(_seqs, _kinds, _crcs, _heads, _datas);
	END IF;
	IF _changes IS NOT NULL THEN
		INSERT INTO cellblock.files VALUES (_run, _files_seq, _files_frame, _files_crc, _changes);
	END IF;
	IF _snapshot_head IS NOT NULL THEN
		INSERT INTO cellblock.snapshots VALUES (_run, _snapshot_seq, _snapshot_crc, _snapshot_head, _snapshot)
		ON CONFLICT (run) DO UPDATE SET seq = excluded.seq, crc = excluded.crc, head = excluded.head, data = excluded.data;
	END IF;
END $$;

-- create_run makes an empty run at epoch 1, and returns its number for the write that must share the statement.
CREATE FUNCTION cellblock.create_run(
	_run bigint, _id bytea, _tenant bytea, _label bytea, _owner text, _address text, _max_runs bigint, _room bigint, _max_bytes bigint,
	_metadata bytea[], _parent bigint, _parent_entries bigint, _parent_files bigint
) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
	-- An earlier attempt may still be under way.
	PERFORM pg_advisory_xact_lock(1128418379, (_run % 2147483647)::int);
	IF NOT EXISTS (SELECT FROM cellblock.runs WHERE run = _run) THEN
		IF _parent > 0 THEN
			PERFORM FROM cellblock.runs WHERE run = _parent AND cellblock.alive(id) FOR KEY SHARE;
			IF NOT FOUND THEN
				RAISE 'the parent is gone' USING ERRCODE = 'CB006';
			END IF;
		END IF;
		PERFORM cellblock.admit(_tenant, 1, _max_runs, _room, _max_bytes);
		INSERT INTO cellblock.runs (run, id, tenant, label, state, frames, entries, created_ms, updated_ms, owner, address, epoch,
			metadata, parent, parent_entries, parent_files)
		VALUES (_run, _id, _tenant, _label, '', 0, _parent_entries, cellblock.now_ms(), cellblock.now_ms(), _owner, _address, 1,
			_metadata, nullif(_parent, 0), _parent_entries, _parent_files) ON CONFLICT DO NOTHING;
		IF NOT FOUND THEN
			RAISE 'the run exists' USING ERRCODE = 'CB005';
		END IF;
	END IF;
	RETURN _run;
END $$;

-- remove_run deletes a run whose row is locked, and with it all that no fork shares, of its own and of deleted ancestors'.
CREATE FUNCTION cellblock.remove_run(_run bigint) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	-- Each of the line but its last has no fork besides the one before it.
	line bigint[] := ARRAY[_run];
	step bigint := _run;
	above record;
	shared record;
BEGIN
	PERFORM cellblock.sync();
	WHILE NOT EXISTS (SELECT FROM cellblock.runs WHERE parent = step AND run <> ALL (line)) LOOP
		-- A parent that is alive is locked too, or its own deletion could miss this one.
		SELECT run, id INTO above FROM cellblock.runs WHERE run = (SELECT parent FROM cellblock.runs WHERE run = step) FOR NO KEY UPDATE;
		EXIT WHEN NOT FOUND OR cellblock.alive(above.id);
		step := above.run;
		line := line || step;
	END LOOP;
	IF step <> _run OR EXISTS (SELECT FROM cellblock.runs WHERE parent = _run) THEN
		PERFORM cellblock.lock_tenant(tenant) FROM (SELECT DISTINCT tenant FROM cellblock.runs WHERE run = ANY (line) ORDER BY tenant) AS tenants;
	END IF;
	FOREACH step IN ARRAY line LOOP
		SELECT max(parent_entries) AS entries, max(parent_files) AS files INTO shared FROM cellblock.runs WHERE parent = step;
		IF shared.entries IS NULL THEN
			DELETE FROM cellblock.runs WHERE run = step;
			CONTINUE;
		END IF;
		DELETE FROM cellblock.snapshots WHERE run = step;
		DELETE FROM cellblock.requests WHERE run = step;
		DELETE FROM cellblock.entries WHERE run = step AND seq >= shared.entries;
		DELETE FROM cellblock.files WHERE run = step AND seq >= shared.files;
		DELETE FROM cellblock.run_chunks WHERE run = step AND seq >= shared.files;
		UPDATE cellblock.runs SET
			id = CASE WHEN cellblock.alive(id) THEN id || convert_to(' ' || run, 'UTF8') ELSE id END,
			label = '', state = '', metadata = '{}', owner = NULL, address = '', entries = shared.entries,
			bytes = (SELECT sum(64 + octet_length(head) + coalesce(octet_length(data), 0)) FROM cellblock.entries WHERE run = step)
				+ (SELECT coalesce(sum(64 + length(frame::text) + octet_length(changes)), 0) FROM cellblock.files WHERE run = step)
		WHERE run = step;
	END LOOP;
	RETURN _run;
END $$;
