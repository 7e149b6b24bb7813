# Every target installs what it needs beyond Go, Node.js with npm, and make.
export CGO_ENABLED := 0
# No test may reach the database of whoever runs it.
unexport CELLBLOCK_STORE
export PATH := $(PATH):$(CURDIR)/.tools/deno/bin

PREFIX ?= $(HOME)/.local
FUZZTIME ?= 2m
GOLANGCI_VERSION := v2.15.0
GOLANGCI := .tools/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
# The plain suite has already been vetted, and vet would go through every dependency again.
RACE := CGO_ENABLED=1 go test -race -vet=off -count=1
RACE_TESTS := ^Test(Serve(Runs|Streams|ClientHosts|Queues|Idle|Durable|Drains|KeepsTenants)|MCP(OnStdio|Mounted|Asks|Answer|Reports|Carries)|ServeKeepsARunsFiles|FilesFollow|ResumeCommand|Approval|Orphaned|Cancelling|WorkerThatDied|RunHasOne)
PYTHON_TOOLS := $(CURDIR)/.tools/python
NODE_BIN := guest/node_modules/.bin
TS_PROJECTS := $(shell find . -name node_modules -prune -o -name testdata -prune -o -name tsconfig.json -print)
NODE_MODULES := $(addsuffix /node_modules/.installed-from,guest guest/kit guest/libraries bench/peers sdk/typescript)

.PHONY: build example test test-python test-typescript test-long test-package race race-quick compat fuzz soak agree lint lint-python cross bench dist install clean typescript-sdk browser compiler postgres programs

build:
	go build -o bin/ ./cmd/supervisor ./cmd/cellworker

example: build
	bin/supervisor run --profile standard --input examples/cells/orders.json examples/cells/orders.ts

# Go's test cache can't see the programs that tests build, so it is not used.
test: build browser postgres programs test-python test-typescript
	bin/supervisor setup --all
	go test -count=1 -timeout 15m ./...

test-python: build .tools/python/.installed-from
	@scripts/need openssl openssl
	cd sdk/python && "$(PYTHON_TOOLS)/bin/python" -m pytest -q

# The full-sized variants of the slow tests.
test-long: build browser postgres programs
	CELLBLOCK_LONG=1 go test -count=1 -timeout 2h ./...

test-typescript: build sdk/typescript/node_modules/.installed-from
	@scripts/need openssl openssl
	bin/supervisor setup --all
	cd sdk/typescript && npm test

# The race detector watches the supervisor's side; workers are built as usual.
race: build browser compiler postgres programs
	$(RACE) -timeout 30m ./...

# CI's share: the unit tests of host and app, and the quick tests that drive them through real programs.
race-quick: build browser compiler postgres
	$(RACE) . ./internal/host/... ./internal/app/...
	$(RACE) -run '$(RACE_TESTS)' ./integration

# COMPAT takes the flags of ./scripts/compat, such as COMPAT=-record.
compat: build
	go run ./scripts/compat $(COMPAT)

# The archive, make install, go install and the Go API, each as a new user would meet it.
test-package: dist
	scripts/test-package

# FUZZ is a regular expression that picks targets, such as FUZZ=Sanitize.
fuzz:
	scripts/fuzz '$(FUZZTIME)' '$(FUZZ)'

# SOAK takes the flags of ./soak, such as SOAK='-runs 2000 -hold 30s'.
soak: build postgres
	go run ./soak $(SOAK)

# The smoke verdicts of the corpus, beside what Chromium does.
agree: build browser guest/kit/node_modules/.installed-from
	go run ./bench/agree

lint: lint-python $(GOLANGCI) $(NODE_MODULES)
	$(GOLANGCI) run
	cd internal/testing/collector && "$(CURDIR)/$(GOLANGCI)" run
	$(NODE_BIN)/eslint --max-warnings 0 .
	@set -e; for project in $(TS_PROJECTS); do echo tsc --noEmit -p $$project; $(NODE_BIN)/tsc --noEmit -p $$project; done

lint-python: .tools/python/.installed-from
	cd sdk/python && export PATH="$(PYTHON_TOOLS)/bin:$$PATH" && ruff check . ../../bench && ruff format --check . ../../bench && mypy src ../../bench/peers/sdk.py

cross:
	GOARCH=arm64 go build -o bin/arm64/ ./cmd/supervisor ./cmd/cellworker

# BENCH takes the flags of ./bench, such as BENCH='-only cli'.
bench: build browser postgres $(NODE_MODULES) typescript-sdk
	@command -v deno >/dev/null || ! command -v micromamba >/dev/null || micromamba create -q -y -p $(CURDIR)/.tools/deno -c conda-forge deno
	-@scripts/need bubblewrap bwrap
	go run ./bench $(BENCH)

# The installed packages give the licence texts.
dist: guest/node_modules/.installed-from guest/kit/node_modules/.installed-from guest/libraries/node_modules/.installed-from .tools/python/.installed-from typescript-sdk
	scripts/dist

install: build
	scripts/install "$(DESTDIR)$(PREFIX)"

clean:
	rm -rf bin dist .tools

typescript-sdk: sdk/typescript/node_modules/.installed-from
	cd sdk/typescript && rm -rf dist && npm run --silent build

browser:
	@scripts/need chromium chromium chromium-browser google-chrome

postgres:
	@scripts/need-postgres

# What the tests run in jails.
programs: compiler
	@scripts/need git git
	@scripts/need python3 /usr/bin/python3 /usr/local/bin/python3

# The race detector links with it.
compiler:
	@scripts/need 'gcc libc6-dev' gcc

$(GOLANGCI):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

.tools/python/.installed-from: sdk/python/requirements-dev.txt
	scripts/python-tools "$(PYTHON_TOOLS)" $<
	cp $< $@

%/node_modules/.installed-from: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund --prefer-offline
	cp $< $@
