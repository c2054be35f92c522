# find_package(scull) gives scull::scull, scull::c, scull::lite, scull::inference,
# scull::inference_c and scull::extension, which need nothing else. The first four also exist with
# _static, where the development files of Scull's own dependencies are found;
# find_package(scull COMPONENTS static) insists on them.

include(${CMAKE_CURRENT_LIST_DIR}/scull-targets.cmake)

get_property(_scull_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
set(_scull_lacks "the CXX language")
if(NOT EXISTS ${CMAKE_CURRENT_LIST_DIR}/scull_static-targets.cmake)
  set(_scull_lacks "a Scull that was built from source on Linux")
elseif("CXX" IN_LIST _scull_languages)
  set(_scull_lacks "")
  find_package(Protobuf CONFIG QUIET)
  foreach(_scull_package Threads absl hwy JPEG Protobuf simdjson spdlog)
    if(NOT ${_scull_package}_FOUND)
      find_package(${_scull_package} QUIET)
    endif()
    if(NOT ${_scull_package}_FOUND)
      list(APPEND _scull_lacks ${_scull_package})
    endif()
  endforeach()
endif()

if(NOT _scull_lacks)
  include(${CMAKE_CURRENT_LIST_DIR}/scull_static-targets.cmake)
elseif(scull_FIND_REQUIRED_static)
  set(scull_FOUND FALSE)
  set(scull_NOT_FOUND_MESSAGE "linking Scull statically needs: ${_scull_lacks}")
endif()

# find_package(scull COMPONENTS cuda) adds scull::cuda, for compiling CUDA kernels of one's own.
if("cuda" IN_LIST scull_FIND_COMPONENTS)
  find_package(CUDAToolkit QUIET)
  if(CUDAToolkit_FOUND AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/../../libscull_device_cuda.so)
    include(${CMAKE_CURRENT_LIST_DIR}/scull_cuda-targets.cmake)
  elseif(scull_FIND_REQUIRED_cuda)
    set(scull_FOUND FALSE)
    set(scull_NOT_FOUND_MESSAGE "scull::cuda needs the CUDA Toolkit, and a Scull built with it")
  endif()
endif()
