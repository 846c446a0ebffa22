#!/bin/sh
# Usage: install.sh redis-server|gcc|make|chromium|npm
# Installs the program with the machine's package manager, unless it is there.
set -eu

program=$1
has() { command -v "$1" >/dev/null 2>&1; }
has "$program" && exit 0

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

case $program in
redis-server) debian=redis-server alpine=redis other=redis ;;
gcc) debian='gcc libc6-dev' alpine='gcc musl-dev' other=gcc ;;
make | chromium | npm) debian=$program alpine=$program other=$program ;;
*) echo "install.sh: no package is known for $program" >&2 && exit 2 ;;
esac

echo "The tests need $program, which is missing. Installing it with the package manager." >&2
if has apt-get; then
	as_root apt-get update -qq
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $debian
elif has apk; then
	as_root apk add $alpine
elif has dnf; then
	as_root dnf install -y "/usr/bin/$program"
elif has zypper; then
	as_root zypper --non-interactive install $other
elif has pacman; then
	as_root pacman -S --noconfirm --needed $other
elif has brew; then
	brew install $other
fi

if ! has "$program"; then
	echo "Could not install $program. Put it on PATH, or run go test -short ./..., which needs only Go." >&2
	exit 1
fi
