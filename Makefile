# Static, as the tools are, so that all share one build cache.
export CGO_ENABLED := 0

TOOLS_PATH = $(shell bash -c 'source tests/lab/env.sh && echo "$$TOOLS_PATH"')

DIST := dist
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64

.PHONY: build dist generate tools tools-path lint test test-python test-loopback test-full test-status test-cluster bench demo

build:
	@echo "building the plugin into bin/ (about 3 minutes the first time)"
	go build -o bin/pulumi-resource-kubernetes-clickhouse .

dist:
	scripts/dist.sh "$(DIST)" $(PLATFORMS)

generate:
	go run ./schema/generate

tools:
	tests/lab/tools.sh all

tools-path:
	@echo "$(TOOLS_PATH)"

lint:
	tests/lint.sh

test: build
	tests/run.sh quick

test-python: build
	tests/run.sh python

test-loopback:
	tests/run.sh loopback

test-full: build
	tests/run.sh full $(PART)

test-status:
	@tests/run.sh status

test-cluster: build
	tests/run.sh cluster

bench: build
	tests/run.sh bench

demo: build
	@examples/demo.sh
