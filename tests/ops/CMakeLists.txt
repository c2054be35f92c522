add_library(scull_op_cases OBJECT op_case.cc)
target_link_libraries(scull_op_cases PRIVATE scull_options absl::strings simdjson::simdjson)
# Comparing large results is most of the time that the enlarged cases take.
target_compile_options(scull_op_cases PRIVATE -O1)

target_link_libraries(ops_cases_test PRIVATE scull_op_cases)
target_link_libraries(ops_enlarged_cases_test PRIVATE scull_op_cases)
target_link_libraries(ops_passes_types_test PRIVATE scull_op_cases scull_static)
target_link_libraries(ops_layout_test PRIVATE scull_op_cases)
