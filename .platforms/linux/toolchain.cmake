# Builds for this machine with the static libraries of build_dependencies.sh, so that the result
# needs none of the system's but those of C and C++.

include(${CMAKE_CURRENT_LIST_DIR}/../dependencies.cmake)
set(CMAKE_PREFIX_PATH ${scull_dependency_folder}/linux ${CMAKE_PREFIX_PATH})
set(ENV{PKG_CONFIG_LIBDIR} ${scull_dependency_folder}/linux/lib/pkgconfig)
set(scull_dependency_licences ${scull_dependency_folder}/linux/share/licences)
