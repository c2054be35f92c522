scull_add_back_end(mock PLACE Mock HEADER tests/devices/mock/mock_teams.h LANGUAGE CXX
  SOURCES mock_context.cc mock_library.cc mock_memory.cc)
target_compile_options(scull_device_mock PRIVATE -O1 -fwrapv)

add_executable(mock_placement_test placement_test.cc)
target_link_libraries(mock_placement_test PRIVATE scull_testing scull scull_device_mock)
set_target_properties(mock_placement_test PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${test_programs})
add_test(NAME mock_placement_test COMMAND mock_placement_test
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# The GPU's tests once more, on the mock.
foreach(name context kernels fused half runs corpus)
  add_test(NAME mock_${name}_test COMMAND devices_${name}_test
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(mock_${name}_test PROPERTIES ENVIRONMENT SCULL_DEVICE=mock)
endforeach()
set_tests_properties(mock_corpus_test PROPERTIES SKIP_RETURN_CODE 77)
