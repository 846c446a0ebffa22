#!/bin/sh
# Runs real AstrBot and real LiteLLM against bin/moderatord and a scripted model, all on
# loopback. It installs about 2 GB under bin/python. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
. python/env.sh
"$python" -c 'import sys; sys.exit(sys.version_info < (3, 12))' ||
	{ echo "AstrBot needs Python 3.12 or later: rm -rf bin/python; make test-integrations PYTHON=python3.12" >&2 && exit 1; }

# Usage: install NAME [UV_FLAGS]. Their dependencies conflict, so each has its own environment.
install() (
	uv venv --allow-existing "$work/$1"
	python=$work/$1/bin/python
	uv pip install --group "python/pyproject.toml:$@"
)

build_wheel
install astrbot --reinstall-package moderatord "$work"/dist/*.whl
# LiteLLM's proxy runs without this package, which is not open source.
echo litellm-enterprise >"$work/excluded"
install litellm --excludes "$work/excluded"

TEST_BINARY=$root/bin/moderatord LITELLM_PYTHON=$work/litellm/bin/python \
	"$work/astrbot/bin/python" -m pytest -v -p no:cacheprovider python/tests/real_*.py "$@"
