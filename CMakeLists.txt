cmake_minimum_required(VERSION 3.25)
file(STRINGS api/version.h version REGEX "define SCULL_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(scull VERSION ${version} DESCRIPTION "A small runtime for PaddlePaddle models" LANGUAGES C CXX)

option(SCULL_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(SCULL_MOCK_DEVICE "Build the device that tests placement without a GPU"
  ${SCULL_TESTS} "NOT WIN32" OFF)
option(SCULL_WERROR "Treat warnings in the library and command line as errors" OFF)

# The folder of framework/os/ that serves this system.
string(TOLOWER ${CMAKE_SYSTEM_NAME} scull_system)
if(NOT EXISTS ${PROJECT_SOURCE_DIR}/framework/os/${scull_system})
  message(FATAL_ERROR "Scull has no framework/os/${scull_system}/: see docs/platforms.md")
endif()
set(scull_other_systems linux windows)
list(REMOVE_ITEM scull_other_systems ${scull_system})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
# Recent releases name the package in lower case.
find_package(FlatBuffers REQUIRED NAMES flatbuffers FlatBuffers)
find_package(hwy REQUIRED)
find_package(JPEG REQUIRED)
# KissFFT's own package describes its C libraries, one for each dtype. We use only its C++ header.
find_path(KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
# Recent protobuf describes itself, Abseil included; Debian 12's relies on CMake's module.
set(protobuf_MODULE_COMPATIBLE ON)
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf REQUIRED)
endif()
if(WIN32)
  include(.platforms/windows/build.cmake)
else()
  include(kernels/cuda/find_cuda.cmake)
endif()

# What all of our own source is compiled with.
add_library(scull_options INTERFACE)
target_include_directories(scull_options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(scull_options SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
if(NOT MSVC)
  target_compile_options(scull_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:
    -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${SCULL_WERROR}>:-Werror>
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>  # it takes a file in a batch for a header
    -fno-math-errno -fno-semantic-interposition
    $<$<NOT:$<BOOL:${WIN32}>>:-ffunction-sections -fdata-sections>>)
endif()

add_library(scull SHARED)
add_library(scull::scull ALIAS scull)

# Compilers spend longer on the headers than on most files, so up to SIZE files of one folder are
# compiled as one. No two of them may therefore give one name to different things.
function(scull_add_batches target size)
  foreach(source ${ARGN})
    file(RELATIVE_PATH source ${PROJECT_SOURCE_DIR} ${source})
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} folder)
    list(LENGTH in_${folder} count)
    list(APPEND in_${folder} ${source})
    math(EXPR number "${count} / ${size}")
    list(APPEND batches ${folder}_${number})
    string(APPEND text_${folder}_${number} "#include \"${source}\"\n")
  endforeach()
  list(REMOVE_DUPLICATES batches)
  foreach(batch ${batches})
    set(file ${CMAKE_CURRENT_BINARY_DIR}/batches/${batch}.cc)
    set(text "${text_${batch}}")
    file(CONFIGURE OUTPUT ${file} CONTENT "@text@" @ONLY)
    target_sources(${target} PRIVATE ${file})
  endforeach()
endfunction()

# Adds one layer to the library: every .cc file beneath FOLDERS but for the folders in EXCEPT, so a
# new op edits no list. BATCH is the size of its batches, if it has them.
function(scull_add_layer name)
  cmake_parse_arguments(layer "" BATCH "OPTIMIZE;FOLDERS;EXCEPT;LIBRARIES" ${ARGN})
  list(TRANSFORM layer_FOLDERS APPEND /*.cc)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${layer_FOLDERS})
  foreach(folder ${layer_EXCEPT})
    list(FILTER sources EXCLUDE REGEX "^${folder}/")
  endforeach()
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_library(${name} OBJECT)
  if(layer_BATCH)
    scull_add_batches(${name} ${layer_BATCH} ${sources})
  else()
    target_sources(${name} PRIVATE ${sources})
  endif()
  target_link_libraries(${name} PRIVATE scull_options ${layer_LIBRARIES})
  target_compile_definitions(${name} PRIVATE $<$<BOOL:${WIN32}>:SCULL_BUILDING_LIBRARY>)
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  target_compile_options(${name} PRIVATE "$<$<CONFIG:Release>:${layer_OPTIMIZE}>")
  target_link_libraries(scull PRIVATE ${name})
  set_property(GLOBAL APPEND PROPERTY scull_layers ${name})
  set_property(GLOBAL APPEND PROPERTY scull_dependencies ${layer_LIBRARIES})
endfunction()

add_subdirectory(proto)
add_subdirectory(framework)
add_subdirectory(ops)
add_subdirectory(kernels)
add_subdirectory(api)

# A package that holds copies of its dependencies must hold their licences.
if(scull_dependency_licences)
  install(DIRECTORY ${scull_dependency_licences} DESTINATION share/doc/scull)
endif()

# With sanitizers, optimising these would take far longer than the tests spend in them.
foreach(target scull_ops scull_image_ops scull_common_kernels scull_cpu_kernels scull_numeric
    scull_api scull_plugin_table scull_cli)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Sanitize>:-O0>)
endforeach()

if(SCULL_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
