# Integers in tensors wrap on overflow, as they do in Paddle.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fwrapv>)

# -O2 vectorises only loops that need no remainder or alias check, unless told otherwise.
set(vectorize -O2 $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)

scull_add_layer(scull_common_kernels OPTIMIZE "${vectorize}" BATCH 6 FOLDERS common EXCEPT common/device)
scull_add_layer(scull_cpu_kernels OPTIMIZE "${vectorize}" BATCH 8 FOLDERS cpu
  EXCEPT cpu/numeric cpu/simd LIBRARIES JPEG::JPEG)
scull_add_layer(scull_simd_kernels OPTIMIZE -O2 FOLDERS cpu/simd LIBRARIES hwy::hwy)

# Eigen and KissFFT are only headers, so whoever links the static library needs neither.
scull_add_layer(scull_numeric OPTIMIZE -O2 FOLDERS cpu/numeric)
target_link_libraries(scull_numeric PRIVATE Eigen3::Eigen)
target_include_directories(scull_numeric SYSTEM PRIVATE ${KISSFFT_INCLUDE_DIR})
# Otherwise each complex product is followed by a check for NaN.
target_compile_options(scull_numeric PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fcx-fortran-rules>)

# Makes libscull_device_KIND.so, which libscull loads on demand, from SOURCES and from common/
# compiled as LANGUAGE for scull::<PLACE>Context, which HEADER declares. A file in common/device/
# takes the place of its namesake in common/.
function(scull_add_back_end kind)
  cmake_parse_arguments(back_end "" "PLACE;HEADER;LANGUAGE" "SOURCES" ${ARGN})
  file(GLOB_RECURSE common CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/common/*.cc)
  foreach(source ${common})
    if(source MATCHES "^(.*/common)/device/(.*)$")
      list(REMOVE_ITEM common ${CMAKE_MATCH_1}/${CMAKE_MATCH_2})
    endif()
  endforeach()

  if(back_end_SOURCES MATCHES "(^|[;/])back_end.cc")
    list(FILTER common EXCLUDE REGEX "/back_end.cc$")
  endif()

  set(target scull_device_${kind})
  add_library(${target} SHARED)
  scull_add_batches(${target} 20 ${common})
  get_target_property(batches ${target} SOURCES)
  set_source_files_properties(${batches} PROPERTIES LANGUAGE ${back_end_LANGUAGE})
  target_sources(${target} PRIVATE ${back_end_SOURCES})

  target_link_libraries(${target} PUBLIC scull PRIVATE scull_options)
  target_compile_definitions(${target} PRIVATE
    SCULL_PLACE=${back_end_PLACE} SCULL_PLACE_HEADER="${back_end_HEADER}")
  # Each place has its own copy of the functions in common/, and must call that copy.
  target_link_options(${target} PRIVATE $<$<CONFIG:Release>:LINKER:--no-undefined>)
  target_link_options(${target} PRIVATE LINKER:--gc-sections,-Bsymbolic-functions
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/api/exports.map)
endfunction()

if(SCULL_CUDA)
  add_subdirectory(cuda)
endif()
