#include "api/inference/c/config.h"

#include <cstring>

using namespace paddle_infer::c_api;
using paddle_infer::Config;

// Callers from before Paddle 2.5 pass no precision, so what arrives may be any number.
static Config::Precision ToPrecision(PD_PrecisionType precision) {
  if (precision == PD_PRECISION_HALF) return Config::Precision::kHalf;
  return precision == PD_PRECISION_INT8 ? Config::Precision::kInt8 : Config::Precision::kFloat32;
}

PD_Config* PD_ConfigCreate() {
  return Guarded<PD_Config*>(nullptr, [] { return new PD_Config; });
}
void PD_ConfigDestroy(PD_Config* config) { delete config; }

// The model. A text that a getter returns is valid until the config changes.
void PD_ConfigSetModel(PD_Config* config, const char* program, const char* params) {
  Change(config,
         [&](Config& c) { c.SetModel(Required(program, "program"), Required(params, "params")); });
}
void PD_ConfigSetModelDir(PD_Config* config, const char* folder) {
  Change(config, [&](Config& c) { c.SetModel(Required(folder, "folder")); });
}
void PD_ConfigSetProgFile(PD_Config* config, const char* path) {
  Change(config, [&](Config& c) { c.SetProgFile(Required(path, "path")); });
}
void PD_ConfigSetParamsFile(PD_Config* config, const char* path) {
  Change(config, [&](Config& c) { c.SetParamsFile(Required(path, "path")); });
}
void PD_ConfigSetModelBuffer(PD_Config* config, const char* program, size_t program_size,
                             const char* params, size_t params_size) {
  Change(config, [&](Config& c) { c.SetModelBuffer(program, program_size, params, params_size); });
}
const char* PD_ConfigGetModelDir(PD_Config* config) {
  return Guarded("", [&] { return Of(config).model_dir().c_str(); });
}
const char* PD_ConfigGetProgFile(PD_Config* config) {
  return Guarded("", [&] { return Of(config).prog_file().c_str(); });
}
const char* PD_ConfigGetParamsFile(PD_Config* config) {
  return Guarded("", [&] { return Of(config).params_file().c_str(); });
}
SCULL_PD_GETTER(PD_Bool, ModelFromMemory, model_from_memory);
SCULL_PD_ACTION(PartiallyRelease, PartiallyRelease);
SCULL_PD_SWITCH(SwitchSpecifyInputNames, SwitchSpecifyInputNames);
SCULL_PD_GETTER(PD_Bool, SpecifyInputName, specify_input_name);
SCULL_PD_ACTION(SetInvalid, SetInValid);
SCULL_PD_GETTER(PD_Bool, IsValid, is_valid);
PD_Cstr* PD_ConfigSummary(PD_Config* config) {
  return Give([&] { return Of(config).Summary(); });
}

// Threads and the GPU.
void PD_ConfigSetCpuMathLibraryNumThreads(PD_Config* config, int32_t threads) {
  Change(config, [&](Config& c) { c.SetCpuMathLibraryNumThreads(threads); });
}
SCULL_PD_GETTER(int32_t, GetCpuMathLibraryNumThreads, cpu_math_library_num_threads);
void PD_ConfigEnableUseGpu(PD_Config* config, uint64_t pool_mebibytes, int32_t device_id,
                           PD_PrecisionType precision) {
  Change(config,
         [&](Config& c) { c.EnableUseGpu(pool_mebibytes, device_id, ToPrecision(precision)); });
}
SCULL_PD_ACTION(DisableGpu, DisableGpu);
SCULL_PD_GETTER(PD_Bool, UseGpu, use_gpu);
SCULL_PD_GETTER(int32_t, GpuDeviceId, gpu_device_id);
SCULL_PD_GETTER(int32_t, MemoryPoolInitSizeMb, memory_pool_init_size_mb);
SCULL_PD_GETTER(float, FractionOfGpuMemoryForPool, fraction_of_gpu_memory_for_pool);

// Devices that Scull does not drive. Asking for one fails.
void PD_ConfigEnableXpu(PD_Config* config, int32_t, PD_Bool, PD_Bool, const char*, const char*,
                        PD_Bool, PD_Bool) {
  Change(config, [](Config& c) { c.EnableXpu(); });
}
void PD_ConfigEnableNpu(PD_Config* config, int32_t) {
  Change(config, [](Config& c) { c.EnableNpu(); });
}
void PD_ConfigEnableCustomDevice(PD_Config* config, char* kind, int32_t, PD_PrecisionType) {
  Change(config, [&](Config& c) { c.EnableCustomDevice(Required(kind, "kind")); });
}
SCULL_PD_GETTER(PD_Bool, UseXpu, use_xpu);
SCULL_PD_GETTER(PD_Bool, UseNpu, use_npu);
SCULL_PD_GETTER(PD_Bool, UseCustomDevice, use_custom_device);
SCULL_PD_GETTER(int32_t, XpuDeviceId, xpu_device_id);
SCULL_PD_GETTER(int32_t, NpuDeviceId, npu_device_id);
SCULL_PD_GETTER(int32_t, CustomDeviceId, custom_device_id);
char* PD_ConfigCustomDeviceType(PD_Config* config) {
  return Guarded<char*>(nullptr, [&] { return strdup(Of(config).custom_device_type().c_str()); });
}
