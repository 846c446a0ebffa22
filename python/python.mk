.PHONY: test-python test-integrations lint-python generate-python

test-python: build
	@sh python/test.sh

test-integrations: build
	@sh python/integrations.sh

lint-python:
	@sh python/lint.sh

generate-python:
	sh python/generate.sh
