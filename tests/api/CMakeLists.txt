target_link_libraries(api_state_test PRIVATE scull_op_cases)

target_link_libraries(api_inference_test PRIVATE scull::inference)
target_link_libraries(api_inference_c_test PRIVATE scull::inference_c)

# It uses no test framework, so that it also runs against Paddle.
add_executable(api_inference_contract inference_contract.cc)
set_target_properties(api_inference_contract PROPERTIES
  CXX_STANDARD 14 RUNTIME_OUTPUT_DIRECTORY ${test_programs})
target_compile_options(api_inference_contract PRIVATE -O0)
target_link_libraries(api_inference_contract PRIVATE scull::inference Threads::Threads)
add_test(NAME api_inference_contract COMMAND api_inference_contract
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
