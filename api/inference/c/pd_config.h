/* The settings that take effect. Each is the member of paddle_infer::Config with a like name. */
#ifndef SCULL_INFERENCE_PD_CONFIG_H_
#define SCULL_INFERENCE_PD_CONFIG_H_

#include "pd_hints.h"
#include "pd_types.h"

#ifdef __cplusplus
extern "C" {
#endif

__pd_give PD_Config* PD_ConfigCreate(void);
void PD_ConfigDestroy(PD_Config* config);

/* The model. A text that a getter returns is valid until the config changes. */
void PD_ConfigSetModel(PD_Config* config, const char* program, const char* params);
void PD_ConfigSetModelDir(PD_Config* config, const char* folder);
void PD_ConfigSetProgFile(PD_Config* config, const char* path);
void PD_ConfigSetParamsFile(PD_Config* config, const char* path);
void PD_ConfigSetModelBuffer(PD_Config* config, const char* program, size_t program_size,
                             const char* params, size_t params_size);
const char* PD_ConfigGetModelDir(PD_Config* config);
const char* PD_ConfigGetProgFile(PD_Config* config);
const char* PD_ConfigGetParamsFile(PD_Config* config);
PD_Bool PD_ConfigModelFromMemory(PD_Config* config);
void PD_ConfigPartiallyRelease(PD_Config* config);
void PD_ConfigSwitchSpecifyInputNames(PD_Config* config, PD_Bool enable);
PD_Bool PD_ConfigSpecifyInputName(PD_Config* config);
void PD_ConfigSetInvalid(PD_Config* config);
PD_Bool PD_ConfigIsValid(PD_Config* config);
__pd_give PD_Cstr* PD_ConfigSummary(PD_Config* config);

/* Threads and the GPU. */
void PD_ConfigSetCpuMathLibraryNumThreads(PD_Config* config, int32_t threads);
int32_t PD_ConfigGetCpuMathLibraryNumThreads(PD_Config* config);
void PD_ConfigEnableUseGpu(PD_Config* config, uint64_t pool_mebibytes, int32_t device_id,
                           PD_PrecisionType precision);
void PD_ConfigDisableGpu(PD_Config* config);
PD_Bool PD_ConfigUseGpu(PD_Config* config);
int32_t PD_ConfigGpuDeviceId(PD_Config* config);
int32_t PD_ConfigMemoryPoolInitSizeMb(PD_Config* config);
float PD_ConfigFractionOfGpuMemoryForPool(PD_Config* config);

/* Devices that Scull does not drive. Asking for one fails. */
void PD_ConfigEnableXpu(PD_Config* config, int32_t l3_size, PD_Bool locked, PD_Bool autotune,
                        const char* autotune_file, const char* precision, PD_Bool adaptive_seqlen,
                        PD_Bool multi_stream);
void PD_ConfigEnableNpu(PD_Config* config, int32_t device_id);
void PD_ConfigEnableCustomDevice(PD_Config* config, char* kind, int32_t device_id,
                                 PD_PrecisionType precision);
PD_Bool PD_ConfigUseXpu(PD_Config* config);
PD_Bool PD_ConfigUseNpu(PD_Config* config);
PD_Bool PD_ConfigUseCustomDevice(PD_Config* config);
int32_t PD_ConfigXpuDeviceId(PD_Config* config);
int32_t PD_ConfigNpuDeviceId(PD_Config* config);
int32_t PD_ConfigCustomDeviceId(PD_Config* config);
/* The caller passes the result to free(). */
char* PD_ConfigCustomDeviceType(PD_Config* config);

#ifdef __cplusplus
}
#endif

#endif /* SCULL_INFERENCE_PD_CONFIG_H_ */
