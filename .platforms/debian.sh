# Functions that fetch from the machine's own Debian archives, and install nothing on the machine.

dependencies=${SCULL_DEPENDENCIES:-$HOME/.cache/scull}
release=$(. /etc/os-release && echo "$VERSION_CODENAME")

# open_archives FOLDER deb|deb-src ARCHITECTURE: sets `apt` to an apt-get that keeps all its state in
# that folder.
open_archives() {
  mkdir -p "$1"/{sources,lists/partial,archives/partial}
  : >"$1/status"
  { cat /etc/apt/sources.list /etc/apt/sources.list.d/*.list 2>/dev/null || true; } |
    sed -nE "s/^deb (.* $release(-updates|-security)? .*)/$2 \1/p" >"$1/sources.list"
  if [ -f /etc/apt/sources.list.d/debian.sources ]; then
    sed "s/^Types:.*/Types: $2/" /etc/apt/sources.list.d/debian.sources >"$1/sources/debian.sources"
  fi
  apt=(apt-get -qq -o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts="$1/sources"
    -o Dir::State::Lists="$1/lists" -o Dir::State::status="$1/status" -o Dir::Cache="$1"
    -o APT::Architecture="$3" -o APT::Architectures="$3" -o APT::Sandbox::User="$(id -un)"
    -o Debug::NoLocking=1)
  "${apt[@]}" update
}

# unpack_root FOLDER ARCHITECTURE PACKAGE...: makes a tree of those packages and all that they need.
unpack_root() {
  local root=$1 work=$1/apt package link
  rm -rf "$root"
  open_archives "$work" deb "$2"
  "${apt[@]}" install --download-only --no-install-recommends "${@:3}"
  for package in "$work"/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  rm -r "$work"
  # These would lead into the machine's own tree.
  find "$root" -type l -lname '/*' | while read -r link; do
    ln -sfn "$(realpath -ms --relative-to "${link%/*}" "$root$(readlink "$link")")" "$link"
  done
}
