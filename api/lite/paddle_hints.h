#pragma once

// Paddle-Lite's settings for hardware that Scull does not drive, and for its converter. None
// changes a run. One that asks for something warns so; one that only qualifies another is silent.

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "api/lite/paddle_place.h"

namespace paddle {
namespace lite_api {

struct XpuConfig {
  int device_id = 0;
  size_t l3_size = 0, l3_autotune_size = 0;
  void *l3_ptr = nullptr, *stream = nullptr;
  int conv_autotune_level = 0, fc_autotune_level = 0;
  std::string conv_autotune_file, fc_autotune_file;
  bool conv_autotune_file_writeback = false, fc_autotune_file_writeback = false;
  int gemm_compute_precision = 1, transformer_softmax_optimize_level = 0;
  bool transformer_encoder_adaptive_seqlen = true;
  float quant_post_static_gelu_out_threshold = 10;
  int quant_post_dynamic_activation_method = 0;
};

struct CustomAllocator {
  void* (*alloc)(size_t size, size_t alignment) = nullptr;
  void (*free)(void* memory) = nullptr;
};

namespace scull_detail {

SCULL_API void WarnOfNoEffect(const char* setter);

// Those that both configs have.
class Hints {
  using Names = std::vector<std::string>;
  using Bytes = std::vector<char>;
  using Callback = int (*)(int event, void* user_data);
  using Shapes = std::map<std::string, std::vector<std::vector<int64_t>>>;

 public:
  void set_opencl_binary_path_name(const std::string&, const std::string&) {
    WarnOfNoEffect(__func__);
  }
  void set_opencl_tune(CLTuneMode = CL_TUNE_NONE, const std::string& = "", const std::string& = "",
                       size_t = 4) {
    WarnOfNoEffect(__func__);
  }
  void set_opencl_precision(CLPrecisionType = CL_PRECISION_AUTO) { WarnOfNoEffect(__func__); }

  void set_metal_lib_path(const std::string& value) {
    WarnOfNoEffect(__func__);
    metal_lib_path_ = value;
  }
  const std::string& metal_lib_path() const { return metal_lib_path_; }
  void set_metal_use_mps(bool value) {
    WarnOfNoEffect(__func__);
    metal_use_mps_ = value;
  }
  bool metal_use_mps() const { return metal_use_mps_; }
  void set_metal_use_aggressive(bool value) {
    WarnOfNoEffect(__func__);
    metal_use_aggressive_ = value;
  }
  bool metal_use_aggressive() const { return metal_use_aggressive_; }
  void set_metal_use_memory_reuse(bool value) {
    WarnOfNoEffect(__func__);
    metal_use_memory_reuse_ = value;
  }
  bool metal_use_memory_reuse() const { return metal_use_memory_reuse_; }
  void set_metal_device(void* value) {
    WarnOfNoEffect(__func__);
    metal_device_ = value;
  }
  void* metal_device() const { return metal_device_; }

  void set_xpu_config(const XpuConfig&) { WarnOfNoEffect(__func__); }
  void set_xpu_dev_per_thread(int = 0) { WarnOfNoEffect(__func__); }
  void set_xpu_workspace_l3_size_per_thread(int = 0) { WarnOfNoEffect(__func__); }
  void set_xpu_l3_cache_method(size_t, bool = false) { WarnOfNoEffect(__func__); }
  void set_xpu_l3_cache_autotune(bool = true) { WarnOfNoEffect(__func__); }
  void set_xpu_gm_workspace_method(size_t) { WarnOfNoEffect(__func__); }
  void set_xpu_conv_autotune(bool = true, const std::string& = "") { WarnOfNoEffect(__func__); }
  void set_xpu_multi_encoder_precision(const std::string& = "") { WarnOfNoEffect(__func__); }
  void set_xpu_multi_encoder_method(const std::string& = "", bool = false) {
    WarnOfNoEffect(__func__);
  }
  void set_xpu_cluster_num(int) { WarnOfNoEffect(__func__); }
  void set_xpu_sdnn_num(int) { WarnOfNoEffect(__func__); }
  void set_xpu_local_quant(bool = false) { WarnOfNoEffect(__func__); }
  void set_xpu_compute_precision(const std::string& = "") { WarnOfNoEffect(__func__); }
  void set_xpu_dump_tensor_path(const std::string& = "") { WarnOfNoEffect(__func__); }
  void set_xpu_dump_log_path(const std::string& = "") { WarnOfNoEffect(__func__); }
  void enable_xpu_multi_stream() { WarnOfNoEffect(__func__); }

  bool check_nnadapter_device_name(const std::string&) { return false; }
  void set_nnadapter_device_names(const Names& value) {
    if (!value.empty()) WarnOfNoEffect(__func__);
    nnadapter_device_names_ = value;
  }
  const Names& nnadapter_device_names() const { return nnadapter_device_names_; }
  void set_nnadapter_context_properties(const std::string& value) {
    nnadapter_context_properties_ = value;
  }
  const std::string& nnadapter_context_properties() const { return nnadapter_context_properties_; }
  void set_nnadapter_context_callback(Callback value) { nnadapter_context_callback_ = value; }
  Callback nnadapter_context_callback() const { return nnadapter_context_callback_; }
  void set_nnadapter_dynamic_shape_info(const Shapes& value) {
    nnadapter_dynamic_shape_info_ = value;
  }
  const Shapes& nnadapter_dynamic_shape_info() const { return nnadapter_dynamic_shape_info_; }
  void set_nnadapter_model_cache_dir(const std::string& value) {
    nnadapter_model_cache_dir_ = value;
  }
  const std::string& nnadapter_model_cache_dir() const { return nnadapter_model_cache_dir_; }
  void set_nnadapter_model_cache_buffers(const std::string& key, const Bytes& bytes) {
    nnadapter_caches_[key] = bytes;
  }
  const std::map<std::string, Bytes>& nnadapter_model_cache_buffers() const {
    return nnadapter_caches_;
  }
  void set_subgraph_model_cache_dir(const std::string& value) { subgraph_model_cache_dir_ = value; }
  const std::string& subgraph_model_cache_dir() const { return subgraph_model_cache_dir_; }
  void set_subgraph_model_cache_buffers(const std::string& key, const Bytes& settings,
                                        const Bytes& code) {
    subgraph_caches_[key] = std::make_pair(settings, code);
  }
  const std::map<std::string, std::pair<Bytes, Bytes>>& subgraph_model_cache_buffers() const {
    return subgraph_caches_;
  }

  void add_discarded_pass(const std::string& pass) { discarded_passes_.push_back(pass); }
  const Names& get_discarded_passes() const { return discarded_passes_; }
  void set_custom_allocator(TargetType, CustomAllocator) { WarnOfNoEffect(__func__); }
  std::map<TargetType, std::shared_ptr<void>> target_configs() const { return {}; }

 private:
  std::string metal_lib_path_;
  bool metal_use_mps_ = false;
  bool metal_use_aggressive_ = false;
  bool metal_use_memory_reuse_ = false;
  void* metal_device_ = nullptr;
  Names nnadapter_device_names_;
  std::string nnadapter_context_properties_;
  Callback nnadapter_context_callback_ = nullptr;
  Shapes nnadapter_dynamic_shape_info_;
  std::string nnadapter_model_cache_dir_;
  std::string subgraph_model_cache_dir_;
  std::map<std::string, Bytes> nnadapter_caches_;
  std::map<std::string, std::pair<Bytes, Bytes>> subgraph_caches_;
  Names discarded_passes_;
};

// Those that only CxxConfig has.
class ConversionHints {
 public:
  void set_quant_model(bool value) {
    if (value) WarnOfNoEffect(__func__);
    quant_model_ = value;
  }
  bool quant_model() const { return quant_model_; }
  void set_quant_type(QuantType value) { quant_type_ = value; }
  QuantType quant_type() const { return quant_type_; }
  void set_sparse_model(bool value) {
    if (value) WarnOfNoEffect(__func__);
    sparse_model_ = value;
  }
  bool sparse_model() const { return sparse_model_; }
  void set_sparse_threshold(float value) { sparse_threshold_ = value; }
  float sparse_threshold() const { return sparse_threshold_; }
  void set_passes_internal(const std::vector<std::string>& passes = {}) { passes_ = passes; }
  const std::vector<std::string>& get_passes_internal() const { return passes_; }
  template <typename T>
  void set_preferred_inputs_for_warmup(int /*group*/, int /*input*/,
                                       const std::vector<int64_t>& /*shape*/,
                                       const std::vector<std::vector<uint64_t>>& /*lod*/ = {},
                                       T /*fill*/ = 0, const void* /*data*/ = nullptr) {
    WarnOfNoEffect(__func__);
  }

  void set_nnadapter_subgraph_partition_config_path(const std::string& value) {
    partition_path_ = value;
  }
  const std::string& nnadapter_subgraph_partition_config_path() const { return partition_path_; }
  void set_nnadapter_subgraph_partition_config_buffer(const std::string& value) {
    partition_buffer_ = value;
  }
  const std::string& nnadapter_subgraph_partition_config_buffer() const {
    return partition_buffer_;
  }
  void set_nnadapter_mixed_precision_quantization_config_path(const std::string& value) {
    quantization_path_ = value;
  }
  const std::string& nnadapter_mixed_precision_quantization_config_path() const {
    return quantization_path_;
  }
  void set_nnadapter_mixed_precision_quantization_config_buffer(const std::string& value) {
    quantization_buffer_ = value;
  }
  const std::string& nnadapter_mixed_precision_quantization_config_buffer() const {
    return quantization_buffer_;
  }

  void set_mlu_core_version(MLUCoreVersion version) { mlu_core_version_ = version; }
  MLUCoreVersion mlu_core_version() const { return mlu_core_version_; }
  void set_mlu_core_number(int number) { mlu_core_number_ = number; }
  int mlu_core_number() const { return mlu_core_number_; }
  void set_mlu_input_layout(DataLayoutType layout) { mlu_input_layout_ = layout; }
  DataLayoutType mlu_input_layout() const { return mlu_input_layout_; }
  void set_mlu_use_first_conv(bool use) { mlu_use_first_conv_ = use; }
  bool mlu_use_first_conv() const { return mlu_use_first_conv_; }
  void set_mlu_first_conv_mean(const std::vector<float>& mean) { mlu_first_conv_mean_ = mean; }
  const std::vector<float>& mlu_first_conv_mean() const { return mlu_first_conv_mean_; }
  void set_mlu_first_conv_std(const std::vector<float>& deviation) {
    mlu_first_conv_std_ = deviation;
  }
  const std::vector<float>& mlu_first_conv_std() const { return mlu_first_conv_std_; }

 private:
  bool quant_model_ = false;
  QuantType quant_type_ = QuantType::QUANT_INT16;
  bool sparse_model_ = false;
  float sparse_threshold_ = 0.6F;
  std::string partition_path_;
  std::string partition_buffer_;
  std::string quantization_path_;
  std::string quantization_buffer_;
  std::vector<std::string> passes_;
  MLUCoreVersion mlu_core_version_ = MLU_270;
  int mlu_core_number_ = 1;
  DataLayoutType mlu_input_layout_ = DataLayoutType::kNCHW;
  bool mlu_use_first_conv_ = false;
  std::vector<float> mlu_first_conv_mean_;
  std::vector<float> mlu_first_conv_std_;
};

}  // namespace scull_detail
}  // namespace lite_api
}  // namespace paddle
