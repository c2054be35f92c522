#!/usr/bin/env bash
# Unpacks Debian's arm64 builds of the named packages outside the tree, unless that has been done.
# Several of them cannot be installed beside their amd64 builds.
set -euo pipefail

. "$(dirname "$0")/../debian.sh"
root=$dependencies/aarch64/root

[ "$(cat "$root/packages.txt" 2>/dev/null)" != "$*" ] || exit 0
unpack_root "$root" arm64 libstdc++-12-dev "$@"
echo "$*" >"$root/packages.txt"
