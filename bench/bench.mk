.PHONY: bench bin/timeengine lint-bench

# Files of ordinary messages in English and Chinese, in any format that scan reads.
CORPUS ?= $(addprefix training/injection/,conversation.txt mail.txt articles.txt)

bench: build redis bin/timeengine bin/timeengine-release bin/gitleaks bin/presidio
	go run -C bench . $(BENCH_FLAGS) $(abspath $(CORPUS))

bin/timeengine:
	CGO_ENABLED=0 go build -C bench -o ../$@ ./timeengine

# The first release, from Git history.
bin/timeengine-release: bench/timeengine/main.go
	@tree=$$(mktemp -d) && trap 'rm -rf "$$tree"' EXIT && \
	git archive cbf5cca | tar -x -C "$$tree" && cp -R bench/timeengine "$$tree/cmd" && \
	CGO_ENABLED=0 go build -C "$$tree" -o $(abspath $@) ./cmd/timeengine

bin/gitleaks:
	GOBIN=$(abspath bin) go install github.com/zricethezav/gitleaks/v8@v8.30.1

bin/presidio: bench/requirements.txt
	python3 -m venv $@
	$@/bin/pip install --quiet -r $<
	touch $@

lint-bench: bin/golangci-lint
	cd bench && ../bin/golangci-lint run ./...
