# Declarations, shape rules and graph rewrites run once, not once an element: size beats speed.
scull_add_layer(scull_ops OPTIMIZE -Os BATCH 16
  FOLDERS . EXCEPT nn fused
  LIBRARIES absl::flat_hash_map absl::flat_hash_set absl::strings)

# These rules run again for each new size of image, which for a small network is a tenth of the run.
scull_add_layer(scull_image_ops OPTIMIZE "-O2;$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>"
  BATCH 16 FOLDERS nn fused)

foreach(layer scull_ops scull_image_ops)
  target_compile_definitions(${layer} PRIVATE SCULL_BUILT_IN_OPS)
endforeach()
