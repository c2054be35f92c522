# Decides SCULL_CUDA. The top level includes this, because a language must be enabled above every
# folder that uses it.

if(NOT DEFINED SCULL_CUDA OR SCULL_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  find_path(CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR})
  foreach(part cnn graph ops engines_precompiled engines_runtime_compiled heuristic)
    find_library(CUDNN_${part}_LIBRARY cudnn_${part} HINTS ${CUDAToolkit_LIBRARY_DIR})
    list(APPEND cudnn_parts ${CUDNN_${part}_LIBRARY})
  endforeach()
endif()
set(found OFF)
if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE AND CUDNN_INCLUDE_DIR AND CUDNN_LIBRARY
   AND NOT cudnn_parts MATCHES "NOTFOUND")
  set(found ON)
endif()
option(SCULL_CUDA "Build the CUDA back end" ${found})
if(NOT SCULL_CUDA)
  return()
elseif(NOT found)
  message(FATAL_ERROR "SCULL_CUDA needs nvcc 12 or later and cuDNN 9. Set CUDAToolkit_ROOT, and "
                      "add cuDNN's folder to CMAKE_PREFIX_PATH.")
endif()

if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES OFF CACHE STRING "GPUs to compile for; OFF is sm_75 to sm_90 and PTX")
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)
# CMake before 3.25.2 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
