/* The settings that tune Paddle's own engines. They change nothing but what their getters say. */
#ifndef SCULL_INFERENCE_PD_HINTS_H_
#define SCULL_INFERENCE_PD_HINTS_H_

#include "pd_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Passes, executors and logs. */
void PD_ConfigSwitchIrOptim(PD_Config* config, PD_Bool enable);
PD_Bool PD_ConfigIrOptim(PD_Config* config);
void PD_ConfigSwitchIrDebug(PD_Config* config, PD_Bool enable);
void PD_ConfigDeletePass(PD_Config* config, const char* pass);
void PD_ConfigAppendPass(PD_Config* config, const char* pass);
void PD_ConfigInsertPass(PD_Config* config, size_t index, const char* pass);
__pd_give PD_OneDimArrayCstr* PD_ConfigAllPasses(PD_Config* config);
void PD_ConfigEnableNewIR(PD_Config* config, PD_Bool enable);
PD_Bool PD_ConfigNewIREnabled(PD_Config* config);
void PD_ConfigEnableNewExecutor(PD_Config* config, PD_Bool enable);
PD_Bool PD_ConfigNewExecutorEnabled(PD_Config* config);
void PD_ConfigDisableFCPadding(PD_Config* config);
PD_Bool PD_ConfigUseFcPadding(PD_Config* config);
void PD_ConfigSwitchUseFeedFetchOps(PD_Config* config, PD_Bool enable);
PD_Bool PD_ConfigUseFeedFetchOpsEnabled(PD_Config* config);
void PD_ConfigSetOptimCacheDir(PD_Config* config, const char* folder);
void PD_ConfigUseOptimizedModel(PD_Config* config, PD_Bool enable);
void PD_ConfigEnableMemoryOptim(PD_Config* config, PD_Bool enable);
PD_Bool PD_ConfigMemoryOptimEnabled(PD_Config* config);
void PD_ConfigDisableGlogInfo(PD_Config* config);
PD_Bool PD_ConfigGlogInfoDisabled(PD_Config* config);
void PD_ConfigEnableProfile(PD_Config* config);
PD_Bool PD_ConfigProfileEnabled(PD_Config* config);

/* oneDNN, under its old name and its new one. */
void PD_ConfigEnableMKLDNN(PD_Config* config);
PD_Bool PD_ConfigMkldnnEnabled(PD_Config* config);
void PD_ConfigSetMkldnnCacheCapacity(PD_Config* config, int32_t capacity);
void PD_ConfigSetMkldnnOp(PD_Config* config, size_t count, const char** names);
void PD_ConfigEnableMkldnnBfloat16(PD_Config* config);
PD_Bool PD_ConfigMkldnnBfloat16Enabled(PD_Config* config);
void PD_ConfigEnableMkldnnInt8(PD_Config* config);
PD_Bool PD_ConfigMkldnnInt8Enabled(PD_Config* config);
void PD_ConfigEnableMkldnnQuantizer(PD_Config* config);
PD_Bool PD_ConfigMkldnnQuantizerEnabled(PD_Config* config);
void PD_ConfigSetBfloat16Op(PD_Config* config, size_t count, const char** names);
void PD_ConfigEnableONEDNN(PD_Config* config);
PD_Bool PD_ConfigOnednnEnabled(PD_Config* config);
void PD_ConfigSetOnednnCacheCapacity(PD_Config* config, int32_t capacity);
void PD_ConfigSetOnednnOp(PD_Config* config, size_t count, const char** names);
void PD_ConfigEnableOnednnBfloat16(PD_Config* config);
PD_Bool PD_ConfigOnednnBfloat16Enabled(PD_Config* config);
void PD_ConfigEnableOnednnInt8(PD_Config* config);
PD_Bool PD_ConfigOnednnInt8Enabled(PD_Config* config);

/* Other engines for the CPU. */
void PD_ConfigEnableONNXRuntime(PD_Config* config);
void PD_ConfigDisableONNXRuntime(PD_Config* config);
PD_Bool PD_ConfigONNXRuntimeEnabled(PD_Config* config);
void PD_ConfigEnableORTOptimization(PD_Config* config);
void PD_ConfigEnableLiteEngine(PD_Config* config, PD_PrecisionType precision, PD_Bool zero_copy,
                               size_t pass_count, const char** passes, size_t op_count,
                               const char** ops);
PD_Bool PD_ConfigLiteEngineEnabled(PD_Config* config);

/* The GPU's libraries and streams. */
void PD_ConfigEnableCudnn(PD_Config* config);
PD_Bool PD_ConfigCudnnEnabled(PD_Config* config);
void PD_ConfigEnableGpuMultiStream(PD_Config* config);
PD_Bool PD_ConfigThreadLocalStreamEnabled(PD_Config* config);
void PD_ConfigSetExecStream(PD_Config* config, void* stream);

/* TensorRT. */
void PD_ConfigEnableTensorRtEngine(PD_Config* config, int64_t workspace_bytes,
                                   int32_t max_batch_size, int32_t min_subgraph_size,
                                   PD_PrecisionType precision, PD_Bool use_static,
                                   PD_Bool calibrate);
PD_Bool PD_ConfigTensorRtEngineEnabled(PD_Config* config);
void PD_ConfigSetTrtDynamicShapeInfo(PD_Config* config, size_t count, const char** names,
                                     size_t* ranks, int32_t** least, int32_t** most,
                                     int32_t** usual, PD_Bool disable_plugin_fp16);
PD_Bool PD_ConfigTensorRtDynamicShapeEnabled(PD_Config* config);
void PD_ConfigEnableTunedTensorRtDynamicShape(PD_Config* config, const char* path,
                                              PD_Bool build_late);
PD_Bool PD_ConfigTunedTensorRtDynamicShape(PD_Config* config);
PD_Bool PD_ConfigTrtAllowBuildAtRuntime(PD_Config* config);
void PD_ConfigCollectShapeRangeInfo(PD_Config* config, const char* path);
PD_Bool PD_ConfigShapeRangeInfoCollected(PD_Config* config);
/* The caller passes the result to free(). */
const char* PD_ConfigShapeRangeInfoPath(PD_Config* config);
void PD_ConfigDisableTensorRtOPs(PD_Config* config, size_t count, const char** names);
void PD_ConfigEnableVarseqlen(PD_Config* config);
void PD_ConfigEnableTensorRtOSS(PD_Config* config);
PD_Bool PD_ConfigTensorRtOssEnabled(PD_Config* config);
void PD_ConfigEnableTensorRtDla(PD_Config* config, int32_t core);
PD_Bool PD_ConfigTensorRtDlaEnabled(PD_Config* config);

#ifdef __cplusplus
}
#endif

#endif /* SCULL_INFERENCE_PD_HINTS_H_ */
