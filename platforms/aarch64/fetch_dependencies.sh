#!/usr/bin/env bash
# Unpacks Debian's arm64 builds of the named packages in the folder that SCULL_AARCH64_DEPENDENCIES
# names, unless it has them already. Several of them cannot be installed beside their amd64 builds.
set -euo pipefail

root=${SCULL_AARCH64_DEPENDENCIES:?name a folder outside the source tree}/root
. "$(dirname "$0")/../debian.sh"

[ "$(cat "$root/packages.txt" 2>/dev/null)" != "$*" ] || exit 0
unpack_root "$root" arm64 libstdc++-12-dev "$@"
echo "$*" >"$root/packages.txt"
