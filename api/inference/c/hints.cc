#include <cstring>

#include "api/inference/c/config.h"

using namespace paddle_infer::c_api;
using paddle_infer::Config;

// Passes, executors and logs.
SCULL_PD_SWITCH(SwitchIrOptim, SwitchIrOptim);
SCULL_PD_GETTER(PD_Bool, IrOptim, ir_optim);
void PD_ConfigSwitchIrDebug(PD_Config*, PD_Bool) {}
void PD_ConfigDeletePass(PD_Config* config, const char* pass) {
  Change(config, [&](Config& c) { c.DeletePass(Required(pass, "pass")); });
}
void PD_ConfigAppendPass(PD_Config* config, const char* pass) {
  Change(config, [&](Config& c) { c.pass_builder()->AppendPass(Required(pass, "pass")); });
}
void PD_ConfigInsertPass(PD_Config* config, size_t index, const char* pass) {
  Change(config, [&](Config& c) { c.pass_builder()->InsertPass(index, Required(pass, "pass")); });
}
PD_OneDimArrayCstr* PD_ConfigAllPasses(PD_Config* config) {
  return Give([&] { return Of(config).pass_builder()->AllPasses(); });
}
SCULL_PD_SWITCH(EnableNewIR, EnableNewIR);
SCULL_PD_GETTER(PD_Bool, NewIREnabled, new_ir_enabled);
SCULL_PD_SWITCH(EnableNewExecutor, EnableNewExecutor);
SCULL_PD_GETTER(PD_Bool, NewExecutorEnabled, new_executor_enabled);
SCULL_PD_ACTION(DisableFCPadding, DisableFCPadding);
SCULL_PD_GETTER(PD_Bool, UseFcPadding, use_fc_padding);
void PD_ConfigSwitchUseFeedFetchOps(PD_Config*, PD_Bool) {}
SCULL_PD_GETTER(PD_Bool, UseFeedFetchOpsEnabled, use_feed_fetch_ops_enabled);
void PD_ConfigSetOptimCacheDir(PD_Config*, const char*) {}
void PD_ConfigUseOptimizedModel(PD_Config*, PD_Bool) {}
SCULL_PD_SWITCH(EnableMemoryOptim, EnableMemoryOptim);
SCULL_PD_GETTER(PD_Bool, MemoryOptimEnabled, enable_memory_optim);
SCULL_PD_ACTION(DisableGlogInfo, DisableGlogInfo);
SCULL_PD_GETTER(PD_Bool, GlogInfoDisabled, glog_info_disabled);
SCULL_PD_ACTION(EnableProfile, EnableProfile);
SCULL_PD_GETTER(PD_Bool, ProfileEnabled, profile_enabled);

// oneDNN, under its old name and its new one.
SCULL_PD_ACTION(EnableMKLDNN, EnableMKLDNN);
SCULL_PD_GETTER(PD_Bool, MkldnnEnabled, mkldnn_enabled);
void PD_ConfigSetMkldnnCacheCapacity(PD_Config*, int32_t) {}
void PD_ConfigSetMkldnnOp(PD_Config*, size_t, const char**) {}
SCULL_PD_ACTION(EnableMkldnnBfloat16, EnableMkldnnBfloat16);
SCULL_PD_GETTER(PD_Bool, MkldnnBfloat16Enabled, mkldnn_bfloat16_enabled);
SCULL_PD_ACTION(EnableMkldnnInt8, EnableMkldnnInt8);
SCULL_PD_GETTER(PD_Bool, MkldnnInt8Enabled, mkldnn_int8_enabled);
SCULL_PD_ACTION(EnableMkldnnQuantizer, EnableMkldnnQuantizer);
SCULL_PD_GETTER(PD_Bool, MkldnnQuantizerEnabled, mkldnn_quantizer_enabled);
void PD_ConfigSetBfloat16Op(PD_Config*, size_t, const char**) {}
SCULL_PD_ACTION(EnableONEDNN, EnableMKLDNN);
SCULL_PD_GETTER(PD_Bool, OnednnEnabled, mkldnn_enabled);
void PD_ConfigSetOnednnCacheCapacity(PD_Config*, int32_t) {}
void PD_ConfigSetOnednnOp(PD_Config*, size_t, const char**) {}
SCULL_PD_ACTION(EnableOnednnBfloat16, EnableMkldnnBfloat16);
SCULL_PD_GETTER(PD_Bool, OnednnBfloat16Enabled, mkldnn_bfloat16_enabled);
SCULL_PD_ACTION(EnableOnednnInt8, EnableMkldnnInt8);
SCULL_PD_GETTER(PD_Bool, OnednnInt8Enabled, mkldnn_int8_enabled);

// Other engines for the CPU.
SCULL_PD_ACTION(EnableONNXRuntime, EnableONNXRuntime);
SCULL_PD_ACTION(DisableONNXRuntime, DisableONNXRuntime);
SCULL_PD_GETTER(PD_Bool, ONNXRuntimeEnabled, use_onnxruntime);
SCULL_PD_ACTION(EnableORTOptimization, EnableORTOptimization);
void PD_ConfigEnableLiteEngine(PD_Config* config, PD_PrecisionType, PD_Bool, size_t, const char**,
                               size_t, const char**) {
  Change(config, [](Config& c) { c.EnableLiteEngine(); });
}
SCULL_PD_GETTER(PD_Bool, LiteEngineEnabled, lite_engine_enabled);

// The GPU's libraries and streams.
SCULL_PD_ACTION(EnableCudnn, EnableCUDNN);
SCULL_PD_GETTER(PD_Bool, CudnnEnabled, cudnn_enabled);
SCULL_PD_ACTION(EnableGpuMultiStream, EnableGpuMultiStream);
SCULL_PD_GETTER(PD_Bool, ThreadLocalStreamEnabled, thread_local_stream_enabled);
void PD_ConfigSetExecStream(PD_Config*, void*) {}

// TensorRT.
void PD_ConfigEnableTensorRtEngine(PD_Config* config, int64_t, int32_t, int32_t, PD_PrecisionType,
                                   PD_Bool, PD_Bool) {
  Change(config, [](Config& c) { c.EnableTensorRtEngine(); });
}
SCULL_PD_GETTER(PD_Bool, TensorRtEngineEnabled, tensorrt_engine_enabled);
void PD_ConfigSetTrtDynamicShapeInfo(PD_Config* config, size_t count, const char**, size_t*,
                                     int32_t**, int32_t**, int32_t**, PD_Bool) {
  // The arrays are left unread: PaddleSharp says that there are ten, however many it passes.
  Change(config, [&](Config& c) {
    if (count > 0) c.SetTRTDynamicShapeInfo({{"", {}}}, {}, {});
  });
}
SCULL_PD_GETTER(PD_Bool, TensorRtDynamicShapeEnabled, tensorrt_dynamic_shape_enabled);
void PD_ConfigEnableTunedTensorRtDynamicShape(PD_Config* config, const char* path,
                                              PD_Bool build_late) {
  Change(config, [&](Config& c) {
    c.EnableTunedTensorRtDynamicShape(Required(path, "path"), build_late != 0);
  });
}
SCULL_PD_GETTER(PD_Bool, TunedTensorRtDynamicShape, tuned_tensorrt_dynamic_shape);
SCULL_PD_GETTER(PD_Bool, TrtAllowBuildAtRuntime, trt_allow_build_at_runtime);
void PD_ConfigCollectShapeRangeInfo(PD_Config* config, const char* path) {
  Change(config, [&](Config& c) { c.CollectShapeRangeInfo(Required(path, "path")); });
}
SCULL_PD_GETTER(PD_Bool, ShapeRangeInfoCollected, shape_range_info_collected);
const char* PD_ConfigShapeRangeInfoPath(PD_Config* config) {
  return Guarded<char*>(nullptr,
                        [&] { return strdup(Of(config).shape_range_info_path().c_str()); });
}
void PD_ConfigDisableTensorRtOPs(PD_Config*, size_t, const char**) {}
SCULL_PD_ACTION(EnableVarseqlen, EnableVarseqlen);
SCULL_PD_ACTION(EnableTensorRtOSS, EnableTensorRtOSS);
SCULL_PD_GETTER(PD_Bool, TensorRtOssEnabled, tensorrt_oss_enabled);
void PD_ConfigEnableTensorRtDla(PD_Config* config, int32_t) {
  Change(config, [](Config& c) { c.EnableTensorRtDLA(); });
}
SCULL_PD_GETTER(PD_Bool, TensorRtDlaEnabled, tensorrt_dla_enabled);
