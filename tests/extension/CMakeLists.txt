add_library(first_plugin MODULE ../releases/first_plugin/sums.c)
set_target_properties(first_plugin PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_definitions(extension_table_test PRIVATE
  FIRST_PLUGIN="$<TARGET_FILE:first_plugin>" LEAKY_PLUGIN="$<TARGET_FILE:leaky>")
add_dependencies(extension_table_test first_plugin leaky)

add_library(paddle_ops MODULE paddle_ops.cc)
set_target_properties(paddle_ops PROPERTIES CXX_STANDARD 17)
target_link_libraries(paddle_ops PRIVATE scull::extension)
target_compile_options(paddle_ops PRIVATE -O0 -Wall -Wextra $<$<BOOL:${SCULL_WERROR}>:-Werror>)

target_sources(extension_paddle_test PRIVATE misbehaving_ops.cc)
target_link_libraries(extension_paddle_test PRIVATE scull::extension)
target_compile_definitions(extension_paddle_test PRIVATE
  PADDLE_PLUGIN="$<TARGET_FILE:paddle_ops>" RELU_PLUGIN="$<TARGET_FILE:custom_relu>")
add_dependencies(extension_paddle_test paddle_ops custom_relu)

if(SCULL_CUDA)
  add_library(cuda_ops MODULE cuda_ops.cu)
  set_target_properties(cuda_ops PROPERTIES CUDA_STANDARD 17)
  target_link_libraries(cuda_ops PRIVATE scull::extension)
endif()
