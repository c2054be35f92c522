#pragma once

// Paddle-Lite's configuration classes. They only store; CreatePaddlePredictor does the work.

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "api/lite/paddle_hints.h"
#include "api/lite/paddle_place.h"

namespace paddle {
namespace lite_api {

class SCULL_API ConfigBase : public scull_detail::Hints {
 public:
  explicit ConfigBase(PowerMode mode = LITE_POWER_NO_BIND, int threads = 1)
      : power_mode_(mode), threads_(threads) {}

  void set_model_dir(const std::string& folder) { model_dir_ = folder; }
  const std::string& model_dir() const { return model_dir_; }
  void set_threads(int threads) { threads_ = threads; }
  int threads() const { return threads_; }
  void set_x86_math_num_threads(int threads) { x86_threads_ = threads; }
  int x86_math_num_threads() const { return x86_threads_; }
  void set_power_mode(PowerMode mode) { power_mode_ = mode; }
  PowerMode power_mode() const { return power_mode_; }
  void set_device_id(int id) { device_id_ = id; }
  int get_device_id() const { return device_id_; }

 private:
  std::string model_dir_;
  PowerMode power_mode_;
  int threads_;
  int x86_threads_ = 1;
  int device_id_ = 0;
};

class CxxModelBuffer {
 public:
  CxxModelBuffer() = default;
  CxxModelBuffer(std::string&& program, std::string&& params)
      : program_(std::move(program)), params_(std::move(params)) {}
  CxxModelBuffer(const char* program, size_t program_size, const char* params, size_t params_size)
      : program_(program, program + program_size), params_(params, params + params_size) {}

  const std::string& get_program() const { return program_; }
  const std::string& get_params() const { return params_; }
  bool is_empty() const { return program_.empty(); }

 private:
  std::string program_;
  std::string params_;
};

class SCULL_API CxxConfig : public ConfigBase, public scull_detail::ConversionHints {
 public:
  void set_model_file(const std::string& path) { Set(path, model_file_); }
  void set_param_file(const std::string& path) { Set(path, param_file_); }
  void set_model_buffer(const char* model, size_t model_size, const char* params,
                        size_t params_size) {
    set_model_buffer(std::make_shared<CxxModelBuffer>(model, model_size, params, params_size));
  }
  void set_model_buffer(std::shared_ptr<CxxModelBuffer> buffer) {
    model_file_ = param_file_ = "";
    buffer_ = std::move(buffer);
  }
  const CxxModelBuffer& get_model_buffer() const;
  // Paths, or after set_model_buffer the bytes themselves.
  const std::string& model_file() const { return buffer_ ? buffer_->get_program() : model_file_; }
  const std::string& param_file() const { return buffer_ ? buffer_->get_params() : param_file_; }
  bool is_model_from_memory() const { return buffer_ != nullptr; }
  bool model_from_memory() const { return buffer_ != nullptr; }

  void set_valid_places(const std::vector<Place>& places) { valid_places_ = places; }
  const std::vector<Place>& valid_places() const { return valid_places_; }

 private:
  void Set(const std::string& path, std::string& file) {
    buffer_.reset();
    file = path;
  }

  std::string model_file_;
  std::string param_file_;
  std::shared_ptr<CxxModelBuffer> buffer_;
  std::vector<Place> valid_places_;
};

class SCULL_API MobileConfig : public ConfigBase {
 public:
  void set_model_from_file(const std::string& path) { Set(path, false); }
  void set_model_from_buffer(const std::string& bytes) { Set(bytes, true); }
  void set_model_from_buffer(std::string&& bytes) { Set(std::move(bytes), true); }
  void set_model_from_buffer(const char* bytes, size_t size) {
    Set(std::string(bytes, size), true);
  }
  // Deprecated, and warns so. The tag serves as CreatePaddlePredictor's number does.
  SCULL_ABI_TAG("layout2")
  void set_model_buffer(const char* model, size_t model_size, const char* params,
                        size_t params_size);

  // A path, or the bytes themselves.
  const std::string& lite_model_file() const { return model_; }
  const std::string& model_buffer() const { return model_; }
  const char* lite_model_buffer_ptr() const { return from_memory_ ? model_.data() : nullptr; }
  size_t lite_model_buffer_size() const { return from_memory_ ? model_.size() : 0; }
  const std::string& param_buffer() const { return params_; }
  bool is_model_from_memory() const { return from_memory_; }
  bool model_from_memory() const { return from_memory_; }

  void set_precision_mode(PrecisionMode mode) {
    if (mode != LITE_PRECISION_NORMAL) scull_detail::WarnOfNoEffect(__func__);
    precision_mode_ = mode;
  }
  PrecisionMode precision_mode() const { return precision_mode_; }
  bool check_fp16_valid() { return false; }
  void SetArmL3CacheSize(L3CacheSetMethod = L3CacheSetMethod::kDeviceL3Cache, int = -1) {
    scull_detail::WarnOfNoEffect(__func__);
  }

 private:
  void Set(std::string model, bool from_memory) {
    model_ = std::move(model);
    params_.clear();
    from_memory_ = from_memory;
  }

  std::string model_;
  std::string params_;
  bool from_memory_ = false;
  PrecisionMode precision_mode_ = LITE_PRECISION_NORMAL;
};

}  // namespace lite_api
}  // namespace paddle
