#pragma once

// The settings that choose among Paddle's engines and tune them. Scull has one engine, so these
// change nothing but what their getters say.

#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "paddle_pass_builder.h"

namespace paddle {
namespace scull_detail {

class Hints {
  using Names = std::vector<std::string>;
  using NameSet = std::unordered_set<std::string>;
  using Shapes = std::map<std::string, std::vector<int>>;

 public:
  enum class Precision { kFloat32, kInt8, kHalf, kBf16 };

  // Passes and executors.
  void SwitchIrOptim(int enable = true) { ir_optim_ = enable; }
  bool ir_optim() const { return ir_optim_; }
  PassStrategy* pass_builder() const { return &passes_; }
  void DeletePass(const std::string& pass) { passes_.DeletePass(pass); }
  void EnableCustomPasses(const Names&, bool /*only_these*/ = false) {}
  void SetOptimizationLevel(int) {}
  void SetApplyOptim(bool) {}
  void SwitchIrDebug(int = true, const Names& = {}) {}
  void EnableNewIR(bool enable = true) { new_ir_ = enable; }
  bool new_ir_enabled() const { return new_ir_; }
  void EnableNewExecutor(bool enable = true) { new_executor_ = enable; }
  bool new_executor_enabled() const { return new_executor_; }
  void EnableCINN() { cinn_ = true; }
  bool cinn_enabled() const { return cinn_; }
  void Exp_EnableCINNCompiler() { cinn_ = true; }
  bool cinn_compiler_enabled() const { return cinn_; }
  void DisableFCPadding() { fc_padding_ = false; }
  bool use_fc_padding() const { return fc_padding_; }
  void SwitchUseFeedFetchOps(int = true) {}
  bool use_feed_fetch_ops_enabled() const { return false; }
  void SetOptimCacheDir(const std::string&) {}
  void EnableSaveOptimModel(bool) {}
  void UseOptimizedModel(bool = true) {}
  void EnableMemoryOptim(bool enable = true) { memory_optim_ = enable; }
  bool enable_memory_optim() const { return memory_optim_; }

  // Logs.
  void DisableGlogInfo() { glog_info_disabled_ = true; }
  bool glog_info_disabled() const { return glog_info_disabled_; }
  void EnableProfile() { profile_ = true; }
  bool profile_enabled() const { return profile_; }

  // oneDNN, under its old name and its new one.
  void EnableMKLDNN() { onednn_ = true; }
  void EnableONEDNN() { onednn_ = true; }
  void DisableMKLDNN() { onednn_ = false; }
  void DisableONEDNN() { onednn_ = false; }
  bool mkldnn_enabled() const { return onednn_; }
  bool onednn_enabled() const { return onednn_; }
  void SetMkldnnCacheCapacity(int) {}
  void SetOnednnCacheCapacity(int) {}
  void SetMKLDNNOp(const NameSet&) {}
  void SetONEDNNOp(const NameSet&) {}
  void EnableMkldnnBfloat16() { onednn_bfloat16_ = true; }
  void EnableOnednnBfloat16() { onednn_bfloat16_ = true; }
  bool mkldnn_bfloat16_enabled() const { return onednn_bfloat16_; }
  bool onednn_bfloat16_enabled() const { return onednn_bfloat16_; }
  void SetBfloat16Op(const NameSet&) {}
  void EnableMkldnnInt8(const NameSet& = {}) { onednn_int8_ = true; }
  void EnableOnednnInt8(const NameSet& = {}) { onednn_int8_ = true; }
  bool mkldnn_int8_enabled() const { return onednn_int8_; }
  bool onednn_int8_enabled() const { return onednn_int8_; }
  void EnableMkldnnQuantizer() { onednn_quantizer_ = true; }
  bool mkldnn_quantizer_enabled() const { return onednn_quantizer_; }
  void DisableMkldnnFcPasses() { onednn_fc_disabled_ = true; }
  void DisableOnednnFcPasses() { onednn_fc_disabled_ = true; }
  bool mkldnn_fc_passes_disabled() const { return onednn_fc_disabled_; }
  bool onednn_fc_passes_disabled() const { return onednn_fc_disabled_; }

  // Other engines for the CPU.
  void EnableONNXRuntime() { onnxruntime_ = true; }
  void DisableONNXRuntime() { onnxruntime_ = false; }
  bool use_onnxruntime() const { return onnxruntime_; }
  void EnableORTOptimization() { ort_optimization_ = true; }
  bool ort_optimization_enabled() const { return ort_optimization_; }
  void EnableOpenVINOEngine(Precision) { openvino_ = true; }
  bool openvino_engine_enabled() const { return openvino_; }
  void EnableLiteEngine(Precision = Precision::kFloat32, bool /*zero_copy*/ = false,
                        const Names& /*passes*/ = {}, const Names& /*ops*/ = {}) {
    lite_ = true;
  }
  bool lite_engine_enabled() const { return lite_; }

  // The GPU's libraries, streams and mixed precision.
  void EnableCUDNN() { cudnn_ = true; }
  bool cudnn_enabled() const { return cudnn_; }
  void Exp_EnableUseCutlass() {}
  void Exp_SparseConvUsingBuffer(const std::vector<std::vector<int>>& /*kernels*/,
                                 const std::vector<std::vector<int>>& /*strides*/) {}
  void EnableGpuMultiStream() { multi_stream_ = true; }
  bool thread_local_stream_enabled() const { return multi_stream_; }
  void SetExecStream(void* stream) { stream_ = stream; }
  void* GetExecStream() const { return stream_; }
  bool external_stream_enabled() const { return stream_ != nullptr; }
  void EnableLowPrecisionIO(bool = true) {}
  void Exp_DisableMixedPrecisionOps(const NameSet&) {}
  void Exp_EnableMixedPrecisionOps(const NameSet&) {}

  // TensorRT.
  void EnableTensorRtEngine(int64_t /*workspace_bytes*/ = 1 << 30, int /*max_batch_size*/ = 1,
                            int /*min_subgraph_size*/ = 3,
                            Precision precision = Precision::kFloat32, bool /*use_static*/ = false,
                            bool /*calibrate*/ = true, bool /*use_cuda_graph*/ = false) {
    trt_ = true;
    trt_precision_ = precision;
  }
  bool tensorrt_engine_enabled() const { return trt_; }
  Precision tensorrt_precision_mode() const { return trt_precision_; }
  void SetTRTDynamicShapeInfo(const Shapes& least, const Shapes& /*most*/, const Shapes& /*usual*/,
                              bool /*disable_plugin_fp16*/ = false) {
    trt_dynamic_shape_ = !least.empty();
  }
  bool tensorrt_dynamic_shape_enabled() const { return trt_dynamic_shape_; }
  void CollectShapeRangeInfo(const std::string& path) {
    shape_range_path_ = path;
    collects_shape_ranges_ = true;
  }
  bool shape_range_info_collected() const { return collects_shape_ranges_; }
  const std::string& shape_range_info_path() const { return shape_range_path_; }
  void EnableTunedTensorRtDynamicShape(const std::string& path = "", bool build_late = true) {
    shape_range_path_ = path;
    trt_tuned_ = true;
    trt_builds_late_ = build_late;
  }
  bool tuned_tensorrt_dynamic_shape() const { return trt_tuned_; }
  bool trt_allow_build_at_runtime() const { return trt_builds_late_; }
  void EnableTensorRTMemoryOptim(bool share = true, int /*group*/ = 0) { trt_shares_ = share; }
  bool trt_engine_memory_sharing() const { return trt_shares_; }
  void EnableVarseqlen() { trt_varseqlen_ = true; }
  void EnableTensorRtOSS() { trt_varseqlen_ = true; }
  bool tensorrt_varseqlen_enabled() const { return trt_varseqlen_; }
  bool tensorrt_oss_enabled() const { return trt_varseqlen_; }
  void EnableTensorRtDLA(int /*core*/ = 0) { trt_dla_ = true; }
  bool tensorrt_dla_enabled() const { return trt_dla_; }
  void EnableTensorRtInspector(bool /*serialize*/ = false) { trt_inspector_ = true; }
  bool tensorrt_inspector_enabled() const { return trt_inspector_; }
  void EnableTensorRtExplicitQuantization() { trt_quantization_ = true; }
  bool tensorrt_explicit_quantization_enabled() const { return trt_quantization_; }
  void SetTensorRtOptimizationLevel(int level) { trt_level_ = level; }
  int tensorrt_optimization_level() const { return trt_level_; }
  void MarkTrtEngineOutputs(const Names& = {}) {}
  void Exp_DisableTensorRtOPs(const Names&) {}
  void Exp_DisableTensorRtSubgraph(const Names&) {}
  void Exp_DisableTensorRTDynamicShapeOPs(bool) {}
  void Exp_SpecifyTensorRTSubgraphPrecision(const Names&, const Names&, const Names&) {}

 private:
  mutable PassStrategy passes_;
  bool ir_optim_ = true, fc_padding_ = true;
  bool new_ir_ = false, new_executor_ = false, cinn_ = false, memory_optim_ = false;
  bool glog_info_disabled_ = false, profile_ = false;
  bool onednn_ = false, onednn_bfloat16_ = false, onednn_int8_ = false;
  bool onednn_quantizer_ = false, onednn_fc_disabled_ = false;
  bool onnxruntime_ = false, ort_optimization_ = false, openvino_ = false, lite_ = false;
  bool cudnn_ = false, multi_stream_ = false;
  void* stream_ = nullptr;
  bool trt_ = false, trt_dynamic_shape_ = false, trt_tuned_ = false, trt_builds_late_ = false;
  bool trt_shares_ = true, trt_varseqlen_ = false, trt_dla_ = false, trt_inspector_ = false;
  bool trt_quantization_ = false, collects_shape_ranges_ = false;
  Precision trt_precision_ = Precision::kFloat32;
  int trt_level_ = 3;
  std::string shape_range_path_;
};

}  // namespace scull_detail
}  // namespace paddle
