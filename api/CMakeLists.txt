# The Python package has no headers, and so no use for Paddle's interfaces in C++.
if(SKBUILD)
  set(lite lite)
elseif(WIN32)
  set(lite lite/first_release)  # which ran only on Linux
endif()
scull_add_layer(scull_api OPTIMIZE -Os BATCH 12 FOLDERS . EXCEPT cli extension inference python
  ${lite} LIBRARIES absl::flat_hash_set absl::strings)

if(NOT WIN32)
  target_link_options(scull PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,--gc-sections,-Bsymbolic-functions)
endif()
set_target_properties(scull PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

include(public_headers.cmake)
scull_publish_header(api/scull.h)
scull_publish_header(api/c/scull.h)
scull_publish_header(api/c/plugin.h)
scull_publish_header(api/lite/paddle_api.h)
if(SCULL_CUDA)
  scull_publish_header(api/cuda.h)
endif()

add_subdirectory(extension)
add_subdirectory(cli)
if(SKBUILD_PROJECT_NAME STREQUAL "scull_cuda")
  # Where NVIDIA's wheels put their libraries, from scull/lib.
  set_target_properties(scull_device_cuda PROPERTIES
    INSTALL_RPATH "$ORIGIN;$ORIGIN/../../nvidia/cu13/lib;$ORIGIN/../../nvidia/cudnn/lib")
  install(TARGETS scull_device_cuda LIBRARY DESTINATION lib)
elseif(SKBUILD)
  add_subdirectory(python)
else()
  include(install.cmake)
endif()
