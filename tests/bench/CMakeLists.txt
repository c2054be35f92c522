add_executable(load_files load_files.cc)
target_link_libraries(load_files PRIVATE scull scull_options)
set_target_properties(load_files PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${test_programs})
