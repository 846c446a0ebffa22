# Tools are pinned in tools/ and built into bin/ on first use.
PLUGINS := bin/protoc-gen-go bin/protoc-gen-go-grpc bin/protoc-gen-grpc-gateway bin/protoc-gen-openapiv2

# The race detector needs a C compiler. Without one the tests run without it.
RACE ?= $(if $(filter 1,$(shell go env CGO_ENABLED)),-race)

.PHONY: build test real-files test-llm test-deploy test-console breaking baseline lint lint-console generate check-generated check-prometheus redis

build:
	CGO_ENABLED=0 go build -o bin/moderatord ./cmd/moderatord

# Tests build the program too, which takes minutes of their time limit unless it is in the cache.
test: redis build
	go test $(RACE) ./...

# Sends these packages and two standard libraries through the default rules. FOLDERS names other files.
REAL_PIP ?= django==5.2.20
REAL_NPM ?= npm@11.19.1
FOLDERS ?= $(shell go env GOROOT)/src $(shell python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))') $(abspath bin/real-files)

real-files:
	@sh tools/install.sh npm
	rm -rf bin/real-files
	python3 -m venv bin/pip
	bin/pip/bin/pip install --quiet --no-deps --no-compile --target bin/real-files $(REAL_PIP)
	npm install --prefix bin/real-files --ignore-scripts --no-audit --no-fund --no-save $(REAL_NPM)
	go test ./internal/engine -run RealFiles -v -timeout 30m -folders "$(FOLDERS)"

test-llm:
	@sh tools/test-llm/run.sh

test-deploy: build redis
	@sh tools/test-deploy.sh

test-console:
	@sh tools/install.sh chromium
	go test -tags browser ./e2e/browser

redis:
	@sh tools/install.sh redis-server

lint: bin/golangci-lint bin/buf
	bin/golangci-lint run ./...
	go run -C tools ./headers $$(git ls-files "*.go" ":!gen" | sed "s|^|../|")
	bin/buf lint
	bin/buf format --diff --exit-code

# The baseline is a committed image of the API, so this needs no Git history.
breaking: bin/buf
	bin/buf breaking --against proto/baseline.binpb

baseline: breaking
	bin/buf build --exclude-source-info --output proto/baseline.binpb

lint-console: tools/console/node_modules
	tools/console/node_modules/.bin/tsc --project internal/console
	cd internal/console && ../../tools/console/node_modules/.bin/biome ci --error-on-warnings

tools/console/node_modules: tools/console/package-lock.json
	@sh tools/install.sh npm
	cd tools/console && npm ci --ignore-scripts --no-audit --no-fund

generate: bin/buf $(PLUGINS)
	bin/buf format --write
	bin/buf generate

check-generated: bin/buf $(PLUGINS)
	@fresh=$$(mktemp -d) && trap 'rm -rf "$$fresh"' EXIT && \
	bin/buf generate --output "$$fresh" && \
	{ diff -ru gen "$$fresh/gen" || { echo "gen/ is out of date: run make generate" >&2; exit 1; }; }

check-prometheus:
	sh tools/promtool.sh check rules --lint-fatal deploy/prometheus/rules.yaml
	sh tools/promtool.sh test rules deploy/prometheus/rules_test.yaml

bin/buf $(PLUGINS): tools/go.mod
	go build -C tools -o ../$@ $$(go list -C tools tool | grep '/$(@F)$$')

bin/golangci-lint: tools/lint/go.mod
	go build -C tools/lint -o ../../$@ $$(go list -C tools/lint tool)

include python/python.mk
include examples/examples.mk
include bench/bench.mk
