file(GLOB sources CONFIGURE_DEPENDS *.cc *.cu)
scull_add_back_end(cuda PLACE CUDA HEADER kernels/cuda/cuda_teams.h LANGUAGE CUDA
  SOURCES ${sources})
add_library(scull::cuda ALIAS scull_device_cuda)
set_target_properties(scull_device_cuda PROPERTIES EXPORT_NAME cuda
  CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)

target_include_directories(scull_device_cuda SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
target_link_libraries(scull_device_cuda PUBLIC CUDA::cudart PRIVATE CUDA::cublas CUDA::cublasLt ${CUDNN_LIBRARY})
# cuDNN loads its parts on first use, and aborts if one is missing. Needing them from the start makes
# that an error in loading the back end.
target_link_libraries(scull_device_cuda PRIVATE
  -Wl,--push-state,--no-as-needed ${cudnn_parts} -Wl,--pop-state)

target_compile_options(scull_device_cuda
  PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda --expt-relaxed-constexpr>
  PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:
    # A fused multiply-add rounds differently, which can move a computed index by one.
    --fmad=false
    # nvcc only warns when device code calls a host function, and then drops the call.
    --diag-error=20011,20014 --Werror=cross-execution-space-call
    $<$<BOOL:${SCULL_WERROR}>:--Werror=all-warnings>
    # The host's share is only to launch.
    $<$<CONFIG:Release>:-Xcompiler=-O1> -Xcompiler=-fwrapv,-ffunction-sections,-fdata-sections>)

if(NOT CMAKE_CUDA_ARCHITECTURES)
  # One pass of the slow front end serves them all. sm_80 code runs on 8.6 to 8.9, and later GPUs
  # compile the PTX.
  target_compile_options(scull_device_cuda PUBLIC $<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:
    --gpu-architecture=compute_75 --gpu-code=sm_75,sm_80,sm_90,compute_75 -Xfatbin=-compress-all>>)
endif()
