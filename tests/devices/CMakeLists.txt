target_compile_definitions(devices_missing_test PRIVATE SCULL_HAS_CUDA=$<BOOL:${SCULL_CUDA}>)
target_link_libraries(devices_corpus_test PRIVATE simdjson::simdjson)
target_link_libraries(devices_context_test PRIVATE Threads::Threads)

add_executable(device_bench ../bench/device_bench.cc)
target_link_libraries(device_bench PRIVATE scull scull_options)
target_compile_options(device_bench PRIVATE -O1)
set_target_properties(device_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${test_programs})

if(SCULL_MOCK_DEVICE)
  add_subdirectory(mock)
endif()
