# Cross-compiles for Windows on x86-64 with Debian's MinGW-w64.

include(${CMAKE_CURRENT_LIST_DIR}/../dependencies.cmake)
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR ${CMAKE_CURRENT_LIST_DIR}/wine.sh)

# The dependencies need this too: see build.cmake.
set(CMAKE_C_FLAGS_INIT -Wa,-muse-unaligned-vector-move)
set(CMAKE_CXX_FLAGS_INIT -Wa,-muse-unaligned-vector-move)

# Libraries come only from where build_dependencies.sh put them, and programs from the host.
set(CMAKE_FIND_ROOT_PATH ${scull_dependency_folder}/windows)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ENV{PKG_CONFIG_LIBDIR} ${scull_dependency_folder}/windows/lib/pkgconfig)
set(scull_dependency_licences ${scull_dependency_folder}/windows/share/licences)
