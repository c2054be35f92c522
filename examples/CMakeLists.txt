# Each example sees only the public headers, and is a test that passes if it prints EXPECT.
function(scull_add_example path)
  get_filename_component(name ${path} NAME)
  cmake_parse_arguments(example "" "EXPECT" "ARGUMENTS" ${ARGN})
  add_executable(example_${name} ${path}.cc)
  target_link_libraries(example_${name} PRIVATE scull::scull)
  target_compile_options(example_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  add_test(NAME example_${name} COMMAND example_${name} ${example_ARGUMENTS}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${example_EXPECT}")
endfunction()

scull_add_example(build_graph ARGUMENTS ${CMAKE_CURRENT_BINARY_DIR}/xor
  EXPECT "0 xor 0 = 0\n0 xor 1 = 1\n1 xor 0 = 1\n1 xor 1 = 0")
scull_add_example(custom_op
  EXPECT "cube_function: 2 16 54\ncube_class: 2 16 54\ncube_run_impl: 2 16 54")
scull_add_example(file_op ARGUMENTS digits ${CMAKE_CURRENT_BINARY_DIR}/sealed.bin
  EXPECT "read: 0 1 2 3 4 5 6 7 8 9\nrefused: .*sealed.bin")
scull_add_example(run_program ARGUMENTS celsius.pbtxt
  EXPECT "program: -40 32 212\nop: -80 0 200")
scull_add_example(digits/classify ARGUMENTS digits EXPECT "10 of 10 digits read correctly")
scull_add_example(serve ARGUMENTS digits EXPECT "read: 0 1 2 3 4 5 6 7 8 9")
target_link_libraries(example_serve PRIVATE Threads::Threads)

scull_add_example(two_places EXPECT "on cpu: -2 0 3")
if(SCULL_CUDA)
  set_source_files_properties(two_places.cc PROPERTIES LANGUAGE CUDA)
  target_link_libraries(example_two_places PRIVATE scull::cuda)
  add_test(NAME example_two_places_on_cuda COMMAND example_two_places cuda)
  set_tests_properties(example_two_places_on_cuda PROPERTIES
    PASS_REGULAR_EXPRESSION "on cuda:0: -2 0 3" SKIP_REGULAR_EXPRESSION "cannot use cuda")
endif()

add_subdirectory(ocr)
add_subdirectory(plugins)
