#!/bin/sh
# Runs a Windows program under Wine, with settings of its own and no desktop.
export WINEPREFIX="${WINEPREFIX:-${SCULL_DEPENDENCIES:-$HOME/.cache/scull}/wine}"
export WINEDEBUG=-all,err+virtual WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d'
export LC_ALL=C.UTF-8  # how Wine spells the names of files
unset DISPLAY
mkdir -p "$WINEPREFIX"
# Debian's `wine` would advise installing the 32-bit one on every run.
PATH=/usr/lib/wine:$PATH
if [ "$1" = --start ]; then
  # Wine's own processes would otherwise hold a test's output open until they end.
  wineserver --persistent=120 || true
  exec wine64 wineboot </dev/null >/dev/null 2>&1
fi
[ "$1" != --stop ] || exec wineserver --kill
exec wine64 "$@"
