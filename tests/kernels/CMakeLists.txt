# These choose the instruction set through Highway.
foreach(test simd_attention simd_conv simd_half simd_integer simd_math)
  target_link_libraries(kernels_${test}_test PRIVATE hwy::hwy)
endforeach()
target_link_libraries(ops_passes_narrow_test PRIVATE hwy::hwy)
