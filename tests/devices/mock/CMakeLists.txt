scull_add_back_end(mock PLACE Mock HEADER tests/devices/mock/mock_teams.h LANGUAGE CXX
  SOURCES mock_context.cc mock_library.cc mock_memory.cc)
target_compile_options(scull_device_mock PRIVATE -O1 -fwrapv)

foreach(name placement residence)
  add_executable(mock_${name}_test ${name}_test.cc)
  target_link_libraries(mock_${name}_test PRIVATE scull_testing scull scull_device_mock)
  set_target_properties(mock_${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${test_programs})
  add_test(NAME mock_${name}_test COMMAND mock_${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

set(verify scull_cli verify examples/digits/model -i examples/digits/images.npy --device mock)
add_test(NAME mock_verify COMMAND ${verify} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME mock_verify_half COMMAND ${verify} --half WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME mock_verify_too_finely COMMAND ${verify} --half --tolerance 1e-6
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(mock_verify_too_finely PROPERTIES
  PASS_REGULAR_EXPRESSION "The first op that differs is conv2d")

# The GPU's tests once more, on the mock.
foreach(name context kernels fused half runs corpus)
  add_test(NAME mock_${name}_test COMMAND devices_${name}_test
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(mock_${name}_test PROPERTIES ENVIRONMENT SCULL_DEVICE=mock)
endforeach()
set_tests_properties(mock_corpus_test mock_residence_test PROPERTIES SKIP_RETURN_CODE 77)
