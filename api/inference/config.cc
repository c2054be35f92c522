#include <filesystem>

#include "api/inference/paddle_analysis_config.h"
#include "api/inference/session.h"
#include "api/version.h"
#include "framework/os/path.h"

namespace paddle {

void AnalysisConfig::ForgetBytes() {
  if (from_memory_) PartiallyRelease();
}

void AnalysisConfig::PartiallyRelease() {
  std::string().swap(program_);
  std::string().swap(params_);
  from_memory_ = false;
}

void AnalysisConfig::SetModel(const std::string& folder) {
  ForgetBytes();
  folder_ = folder;
}

void AnalysisConfig::SetModel(const std::string& program, const std::string& params) {
  std::error_code unreadable;
  if (std::filesystem::is_directory(scull::AsPath(program), unreadable)) {
    const std::string prefix = program + "/" + params;
    const bool is_legacy = !std::filesystem::exists(scull::AsPath(prefix + ".json"), unreadable) &&
                           std::filesystem::exists(scull::AsPath(prefix + ".pdmodel"), unreadable);
    SetProgFile(prefix + (is_legacy ? ".pdmodel" : ".json"));
    SetParamsFile(prefix + ".pdiparams");
  } else {
    SetProgFile(program);
    SetParamsFile(params);
  }
}

void AnalysisConfig::SetProgFile(const std::string& path) {
  ForgetBytes();
  program_ = path;
}

void AnalysisConfig::SetParamsFile(const std::string& path) {
  ForgetBytes();
  params_ = path;
}

void AnalysisConfig::SetModelBuffer(const char* program, size_t program_size, const char* params,
                                    size_t params_size) {
  SCULL_ENFORCE((program || program_size == 0) && (params || params_size == 0),
                "a model's buffer is a null pointer");
  program_.assign(program, program + program_size);
  params_.assign(params, params + params_size);
  from_memory_ = true;
}

void AnalysisConfig::Refuse(const std::string& device) {
  scull::Fail(scull::StatusCode::kUnavailable, "cannot use ", device,
              ": Scull runs on the CPU and on CUDA devices");
}

NativeConfig AnalysisConfig::ToNativeConfig() const {
  SCULL_ENFORCE(!from_memory_, "a NativeConfig cannot hold a model in memory");
  NativeConfig native;
  native.model_dir = folder_;
  native.prog_file = program_;
  native.param_file = params_;
  native.use_gpu = use_gpu_;
  native.device = gpu_;
  native.specify_input_name = inputs_by_name_;
  native.SetCpuMathLibraryNumThreads(threads_);
  return native;
}

std::string AnalysisConfig::Summary() const {
  const scull::PredictorOptions options = paddle_infer::scull_detail::OptionsOf(*this);
  const std::string& path = folder_.empty() ? program_ : folder_;
  return scull::StrCat(
      "engine: Scull " SCULL_VERSION "\nmodel: ", from_memory_ ? "in memory" : path,
      "\ndevice: ", options.place, "\nthreads: ", options.threads,
      "\nallow_tf32: ", options.allow_tf32 ? "true" : "false",
      "\nprecision: ", paddle_infer::scull_detail::SettingsOf(*this).precision, "\n");
}

std::string get_version() {
  return "version: 3.3.1\ncommit: scull-" SCULL_VERSION "\nbranch: scull\n";
}

}  // namespace paddle
