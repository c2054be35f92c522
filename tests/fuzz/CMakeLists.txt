option(SCULL_FUZZERS "Build the libFuzzer programs, which need Clang" OFF)

if(SCULL_FUZZERS)
  # Kernels are left out: their loops would drown the fuzzer in coverage that leads nowhere.
  foreach(layer framework formats ops image_ops api)
    target_compile_options(scull_${layer} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()

add_library(fuzz_support STATIC target.cc programs.cc)
target_link_libraries(fuzz_support PUBLIC scull_options scull_op_cases scull_static)
target_compile_options(fuzz_support PUBLIC $<$<CONFIG:Release>:-O0>)

add_library(fuzz_mutation_main OBJECT mutation_main.cc)
target_link_libraries(fuzz_mutation_main PRIVATE fuzz_support)
if(SCULL_FUZZERS)
  add_library(fuzz_libfuzzer_main OBJECT libfuzzer_main.cc)
  target_link_libraries(fuzz_libfuzzer_main PRIVATE fuzz_support)
endif()

# Each targets/NAME.cc becomes the test fuzz_NAME_test, and the libFuzzer program fuzz_NAME.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${test_programs})
file(GLOB targets CONFIGURE_DEPENDS targets/*.cc)
foreach(file ${targets})
  get_filename_component(name ${file} NAME_WE)
  set(name fuzz_${name})
  add_library(${name}_target OBJECT ${file})
  target_link_libraries(${name}_target PUBLIC fuzz_support)

  add_executable(${name}_test)
  target_link_libraries(${name}_test PRIVATE ${name}_target fuzz_mutation_main)
  add_test(NAME ${name}_test COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

  if(SCULL_FUZZERS)
    add_executable(${name})
    target_link_libraries(${name} PRIVATE ${name}_target fuzz_libfuzzer_main)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
