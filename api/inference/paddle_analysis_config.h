#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "paddle_api.h"
#include "paddle_hints.h"

namespace paddle {

// Here so that a program that may choose an XPU compiles.
struct XpuConfig {
  int device_id = 0;
  size_t l3_size = 0, l3_autotune_size = 0;
  void *l3_ptr = nullptr, *context = nullptr, *stream = nullptr;
  int context_gm_size = -1, conv_autotune_level = 0, fc_autotune_level = 0;
  std::string conv_autotune_file, fc_autotune_file;
  bool conv_autotune_file_writeback = false, fc_autotune_file_writeback = false;
  int gemm_compute_precision = 1, transformer_softmax_optimize_level = 0;
  bool transformer_encoder_adaptive_seqlen = true;
  float quant_post_static_gelu_out_threshold = 10;
  int quant_post_dynamic_activation_method = 0, quant_post_dynamic_weight_precision = 1;
  std::vector<std::string> quant_post_dynamic_op_types;
  std::map<std::string, int> quant_post_dynamic_weight_methods;
};

// paddle_infer::Config. These are the settings that take effect; the hints are in the base class.
struct AnalysisConfig : public scull_detail::Hints {
  AnalysisConfig() = default;
  explicit AnalysisConfig(const std::string& folder) { SetModel(folder); }
  AnalysisConfig(const std::string& program, const std::string& params) {
    SetModel(program, params);
  }

  void SetModel(const std::string& folder);
  // Two files, or a folder and the prefix of the files in it.
  void SetModel(const std::string& program, const std::string& params);
  void SetProgFile(const std::string& path);
  void SetParamsFile(const std::string& path);
  // Copies the bytes.
  void SetModelBuffer(const char* program, size_t program_size, const char* params,
                      size_t params_size);
  const std::string& model_dir() const { return folder_; }
  // Paths, or after SetModelBuffer the bytes themselves.
  const std::string& prog_file() const { return program_; }
  const std::string& params_file() const { return params_; }
  bool model_from_memory() const { return from_memory_; }
  // Forgets the files or their bytes, which a predictor that has been created does not need.
  void PartiallyRelease();

  void SetCpuMathLibraryNumThreads(int threads) { threads_ = threads; }
  int cpu_math_library_num_threads() const { return threads_; }

  void EnableUseGpu(uint64_t pool_mebibytes, int device_id = 0,
                    Precision precision = Precision::kFloat32) {
    use_gpu_ = true;
    pool_mebibytes_ = pool_mebibytes;
    gpu_ = device_id;
    gpu_precision_ = precision;
  }
  void DisableGpu() { use_gpu_ = false; }
  bool use_gpu() const { return use_gpu_; }
  int gpu_device_id() const { return gpu_; }
  Precision gpu_precision() const { return gpu_precision_; }
  int memory_pool_init_size_mb() const { return static_cast<int>(pool_mebibytes_); }
  float fraction_of_gpu_memory_for_pool() const { return 0; }  // nothing is set aside

  // Whether PaddlePredictor::Run matches its inputs by name, rather than by position.
  void SwitchSpecifyInputNames(bool enable = true) { inputs_by_name_ = enable; }
  bool specify_input_name() const { return inputs_by_name_; }

  // Asking for a device that Scull does not drive throws, as it does in a Paddle built without it.
  void EnableXpu(int = 0, bool = false, bool = false, const std::string& = "",
                 const std::string& = "", bool = false, bool = false) {
    Refuse("xpu");
  }
  void EnableNpu(int = 0) { Refuse("npu"); }
  void EnableIpu(int = 1, int = 1, bool = false, int = 1) { Refuse("ipu"); }
  void EnableDlnne(int = 3, int = 1, bool = false, const std::string& = "",
                   const std::unordered_set<std::string>& = {},
                   const std::map<std::string, std::vector<int64_t>>& = {}, bool = false,
                   Precision = Precision::kFloat32) {
    Refuse("dlnne");
  }
  void EnableOpenCL() { Refuse("opencl"); }
  void EnableCustomDevice(const std::string& kind, int = 0, Precision = Precision::kFloat32) {
    Refuse(kind);
  }
  // These only qualify the above.
  void SetXpuConfig(const XpuConfig& config) { xpu_ = config; }
  XpuConfig xpu_config() const { return xpu_; }
  void SetXpuDeviceId(int id = 0) { xpu_.device_id = id; }
  void SetIpuConfig(bool = false, int = 1, float = 1, bool = false, bool = false) {}
  void SetIpuCustomInfo(const std::vector<std::vector<std::string>>& = {},
                        const std::map<std::string, bool>& = {}) {}
  void LoadIpuConfig(const std::string&) {}
  bool use_xpu() const { return false; }
  bool use_npu() const { return false; }
  bool use_ipu() const { return false; }
  bool dlnne_enabled() const { return false; }
  bool use_opencl() const { return false; }
  bool use_custom_device() const { return false; }
  bool enable_custom_device_mixed() const { return false; }
  int xpu_device_id() const { return xpu_.device_id; }
  int ipu_device_num() const { return 1; }
  int npu_device_id() const { return 0; }
  int custom_device_id() const { return 0; }
  std::string custom_device_type() const { return ""; }

  // No predictor can be created from a config that has been marked invalid.
  void SetInValid() const { is_valid_ = false; }
  bool is_valid() const { return is_valid_; }

  NativeConfig ToNativeConfig() const;
  std::string Summary() const;

 private:
  static void Refuse(const std::string& device);
  void ForgetBytes();

  std::string folder_, program_, params_;
  bool from_memory_ = false;
  int threads_ = 1;
  bool use_gpu_ = false;
  int gpu_ = 0;
  Precision gpu_precision_ = Precision::kFloat32;
  uint64_t pool_mebibytes_ = 100;
  XpuConfig xpu_;
  bool inputs_by_name_ = false;
  mutable bool is_valid_ = true;
};

}  // namespace paddle
