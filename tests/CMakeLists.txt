find_package(Catch2 REQUIRED)

set(test_programs ${PROJECT_BINARY_DIR}/tests)
if(WIN32)
  set(test_programs ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})  # beside the libraries
endif()

add_library(scull_test_system STATIC ${scull_system}/system.cc)
target_include_directories(scull_test_system PRIVATE ${PROJECT_SOURCE_DIR})

add_library(scull_testing INTERFACE)
target_link_libraries(scull_testing INTERFACE Catch2::Catch2WithMain scull_test_system)
target_include_directories(scull_testing INTERFACE ${PROJECT_SOURCE_DIR})
# Tests spend their time in the library, so optimising them would only slow the build.
target_compile_options(scull_testing INTERFACE -O0)
target_compile_definitions(scull_testing INTERFACE CATCH_CONFIG_FAST_COMPILE)

# Reading the headers is half of what a test costs to compile, so they are compiled once. Only a
# program has the same flags as the tests. ccache needs leave to cache such a header, and must not
# share it between checkouts, as it holds paths.
if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "ccache")
  set(test_launcher env CCACHE_BASEDIR= CCACHE_SLOPPINESS=pch_defines,time_macros)
endif()
list(APPEND test_launcher ${CMAKE_CXX_COMPILER_LAUNCHER})
file(CONFIGURE OUTPUT empty.cc CONTENT "")
add_executable(scull_test_headers ${CMAKE_CURRENT_BINARY_DIR}/empty.cc)
target_link_libraries(scull_test_headers PRIVATE scull_testing)
target_precompile_headers(scull_test_headers PRIVATE
  testing.h ../api/predictor.h ../framework/program/builder.h <set> <thread>)
target_compile_options(scull_test_headers PRIVATE
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
set_target_properties(scull_test_headers PROPERTIES
  CXX_COMPILER_LAUNCHER "${test_launcher}" RUNTIME_OUTPUT_DIRECTORY ${test_programs})

# These call what the shared library does not export, and so link the static one.
set(inside_tests api_predictor formats_nb formats_tensor_files linux_cpus
  framework_precedence framework_program framework_registry kernels_simd_attention kernels_simd_conv
  kernels_simd_half kernels_simd_integer kernels_simd_math ops_import_lite ops_import_pir
  ops_passes_narrow ops_passes_traits ops_passes_types)
list(TRANSFORM inside_tests APPEND _test)

# Makes tests/FOLDER/NAME_test.cc a program and a CTest test, FOLDER_NAME_test. Tests run in the
# source root, where their fixtures are.
file(GLOB test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  */*_test.cc ops/*/*_test.cc)
foreach(system ${scull_other_systems})
  list(FILTER test_files EXCLUDE REGEX "^${system}/")
endforeach()
if(NOT LINUX)  # the only system that has back ends for devices
  list(FILTER test_files EXCLUDE REGEX "^devices/")
endif()
foreach(file ${test_files})
  string(REPLACE "/" "_" name ${file})
  string(REPLACE ".cc" "" name ${name})
  add_executable(${name} ${file})
  if(name IN_LIST inside_tests)
    target_link_libraries(${name} PRIVATE scull_testing scull_static)
  else()
    target_link_libraries(${name} PRIVATE scull_testing scull)
  endif()
  target_precompile_headers(${name} REUSE_FROM scull_test_headers)
  set_target_properties(${name} PROPERTIES
    CXX_COMPILER_LAUNCHER "${test_launcher}" RUNTIME_OUTPUT_DIRECTORY ${test_programs})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

if(LINUX AND CMAKE_CROSSCOMPILING)
  # QEMU 7.2 aborts when a forked child starts a thread.
  set_tests_properties(linux_fork_test PROPERTIES DISABLED ON)
endif()

# A folder's own CMakeLists.txt adds what its tests need beyond that.
file(GLOB test_folders CONFIGURE_DEPENDS */CMakeLists.txt)
if(NOT LINUX)
  list(FILTER test_folders EXCLUDE REGEX "/tests/(bench|devices)/CMakeLists.txt$")
endif()
foreach(list_file ${test_folders})
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
