#!/bin/sh
# Installs the built wheel in clean environments, with the newest and the oldest
# dependencies that it allows, and tests it against bin/moderatord from outside
# the checkout. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
. python/env.sh
export TEST_BINARY="$root/bin/moderatord"
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

run_tests() (
	environment=$work/$1
	shift
	cd "$outside"
	"$environment/bin/python" -m pytest -q -p no:cacheprovider "$root/python/tests" "$@"
)

build_wheel
install_wheel newest
(python=$work/newest/bin/python && uv pip install --group python/pyproject.toml:gateway)
# The oldest grpcio that we support has no wheels for later versions.
if "$python" -c 'import sys; sys.exit(sys.version_info >= (3, 13))'; then
	install_wheel oldest -r python/pyproject.toml --resolution lowest-direct
	# The proxy's tests do not use this package, so once is enough.
	run_tests oldest --ignore-glob="$root/python/tests/test_proxy*" "$@" >"$outside/oldest.log" 2>&1 &
	oldest=$!
fi
status=0
run_tests newest "$@" || status=1
if [ -n "${oldest-}" ]; then
	wait "$oldest" || status=1
	echo "With the oldest dependencies:"
	cat "$outside/oldest.log"
fi
exit $status
