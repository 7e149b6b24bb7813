# Build it in an unpacked release archive: docker build -f deploy/Dockerfile -t cellblock .
FROM debian:bookworm-slim

# The certificates are for flows, and for the database.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --home-dir /var/lib/cellblock --no-create-home cellblock \
 && install -d -o 10001 -g 10001 -m 700 /var/cache/cellblock /var/lib/cellblock

COPY supervisor cellworker LICENSE THIRD_PARTY_NOTICES /opt/cellblock/
# These suit any processor. Each container compiles the engine for its own as it starts.
COPY assets /opt/cellblock/assets

ENV PATH=/opt/cellblock:$PATH CELLBLOCK_CACHE=/var/cache/cellblock CELLBLOCK_STATE=/var/lib/cellblock
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["supervisor"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
