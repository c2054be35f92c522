#!/usr/bin/env bash
# Builds Scull's dependencies from Debian's source packages, as static libraries outside the tree.
# What is there already is not built again.
#
#   .platforms/build_dependencies.sh linux|windows
set -euo pipefail

system=${1:?name a system: linux or windows}
here=$(dirname "$(realpath "$0")")
. "$here/debian.sh"
prefix=$dependencies/$system
work=$prefix/work
mkdir -p "$prefix"/{built,include,lib,share/licences} "$work"

cc=(gcc -fPIC) ar=ar
if [ "$system" = windows ]; then
  cc=(x86_64-w64-mingw32-gcc-posix) ar=x86_64-w64-mingw32-ar
  # The package holds the compiler's runtime too.
  for package in gcc-mingw-w64-base mingw-w64-common; do
    cp "/usr/share/doc/$package/copyright" "$prefix/share/licences/$package.txt"
  done
fi

# dependency PACKAGE COMMAND...: runs the command in the package's source.
dependency() {
  local package=$1 log=$work/$1.log
  shift
  [ ! -e "$prefix/built/$package" ] || return 0
  [ -n "${apt:-}" ] || open_archives "$work/apt" deb-src amd64
  echo "Building $package for $system; its log is $log"
  rm -rf "${work:?}/$package"
  mkdir "$work/$package"
  (
    cd "$work/$package"
    if ! "${apt[@]}" source --only-source "$package"; then
      echo "Warning: the mirror lacks the newest $package, so this one may lack security fixes" >&3
      "${apt[@]}" source --only-source "$package/$release"
    fi
    cd ./*/
    cp debian/copyright "$prefix/share/licences/$package.txt"
    "$@"
  ) 3>&2 >"$log" 2>&1
  rm -rf "${work:?}/$package"
  touch "$prefix/built/$package"
}

# with_cmake FOLDER OPTION...
with_cmake() {
  cmake -G Ninja -S "$@" -B ../build --toolchain "$here/$system/toolchain.cmake" -DCMAKE_INSTALL_PREFIX="$prefix" \
    -DCMAKE_INSTALL_LIBDIR:PATH=lib -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=17 \
    -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_{C,CXX}_COMPILER_LAUNCHER="$(command -v ccache)" \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF
  cmake --build ../build --parallel "$(nproc)" --target install
}

# plain_c LIBRARY "HEADERS" SOURCES AND FLAGS...: for those whose own build has no way to make only this.
plain_c() {
  local library=$1 headers
  read -ra headers <<<"$2"
  shift 2
  "${cc[@]}" -O2 -c "$@"
  $ar rcs "$prefix/lib/lib$library.a" ./*.o
  cp "${headers[@]}" "$prefix/include"
}

dependency abseil with_cmake . -DABSL_PROPAGATE_CXX_STD=ON
dependency protobuf with_cmake . -Dprotobuf_{BUILD_TESTS,BUILD_PROTOC_BINARIES,WITH_ZLIB}=OFF
dependency flatbuffers with_cmake . -DFLATBUFFERS_BUILD_{TESTS,FLATC,FLATHASH}=OFF
dependency highway with_cmake . -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF
dependency fmtlib with_cmake . -DFMT_{DOC,TEST}=OFF
dependency spdlog with_cmake . -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_{EXAMPLE,TESTS}=OFF
dependency simdjson with_cmake . -DSIMDJSON_DEVELOPER_MODE=OFF
dependency libjpeg-turbo with_cmake . -D{ENABLE_SHARED,WITH_SIMD,WITH_TURBOJPEG}=OFF
dependency eigen3 with_cmake . -DEIGEN_BUILD_DOC=OFF -DCMAKE_Fortran_COMPILER=NOTFOUND
dependency kissfft install -D kissfft.hh "$prefix/include/kissfft/kissfft.hh"

# For the command.
dependency cli11 with_cmake . -DCLI11_BUILD_{DOCS,EXAMPLES,TESTS}=OFF
dependency yaml-cpp with_cmake . -DYAML_CPP_BUILD_{CONTRIB,TESTS,TOOLS}=OFF -DCMAKE_UNITY_BUILD=ON
dependency zlib plain_c z "zlib.h zconf.h" -DHAVE_UNISTD_H \
  {adler32,compress,crc32,deflate,gz{close,lib,read,write},inf{fast,late,trees},trees,uncompr,zutil}.c
dependency bzip2 plain_c bz2 bzlib.h {blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c
dependency libzstd plain_c zstd "lib/zstd.h lib/zstd_errors.h" -DZSTD_DISABLE_ASM \
  lib/common/{debug,entropy_common,error_private,fse_decompress,xxhash,zstd_common}.c \
  lib/decompress/{huf_decompress,zstd_ddict,zstd_decompress,zstd_decompress_block}.c
dependency libpng1.6 with_cmake . -DPNG_{EXECUTABLES,SHARED,TESTS}=OFF
dependency xz-utils with_cmake . -DCREATE_{LZMA,XZ}_SYMLINKS=OFF
# It would run a program to learn how zlib is called.
dependency libarchive with_cmake . -DZLIB_WINAPI=OFF -DZLIB_WINAPI_WITH_LIB="$prefix/lib/libz.a" \
  -DENABLE_{ACL,CAT,CNG,CPIO,EXPAT,ICONV,LIBB2,LIBXML2,LZ4,NETTLE,OPENSSL,PCREPOSIX,TAR,TEST,WERROR,XATTR}=OFF

# For the tests.
[ "$system" = linux ] || dependency catch2 with_cmake . -DCATCH_BUILD_STATIC_LIBRARY=ON -DCATCH_{BUILD_TESTING,INSTALL_DOCS}=OFF
