// For programs that were built against the first release's headers, whose config classes had fewer
// members. They call these functions, by these symbols, with configs that are laid out like this.

#include "api/lite/paddle_api.h"

namespace paddle::lite_api::first_layout {

struct Base {
  std::string model_dir;
  PowerMode power_mode;
  int threads, x86_threads, device_id;
};

// Both configs begin so. Only a CxxConfig goes on to its places.
struct Files : Base {
  std::string model, params;
  bool from_memory;
};

struct Cxx {
  Files files;
  std::vector<Place> valid_places;
};

using Result = std::shared_ptr<PaddlePredictor>;

SCULL_API Result FromCxx(const Cxx& old) __asm__(
    "_ZN6paddle8lite_api21CreatePaddlePredictorINS0_9CxxConfigEEE"
    "St10shared_ptrINS0_15PaddlePredictorEERKT_");
SCULL_API Result FromMobile(const Files& old) __asm__(
    "_ZN6paddle8lite_api21CreatePaddlePredictorINS0_12MobileConfigEEE"
    "St10shared_ptrINS0_15PaddlePredictorEERKT_");
SCULL_API void SetModelBuffer(
    Files& old, const char* model, size_t model_size, const char* params,
    size_t params_size) __asm__("_ZN6paddle8lite_api12MobileConfig16set_model_bufferEPKcmS3_m");
SCULL_API void Warn(const char* setter) __asm__(
    "_ZN6paddle8lite_api10ConfigBase14WarnOfNoEffectEPKc");

namespace {

Result CreateFromOld(const Files& old, const std::vector<Place>& places) {
  CxxConfig config;
  config.set_model_dir(old.model_dir);
  config.set_power_mode(old.power_mode);
  config.set_threads(old.threads);
  config.set_x86_math_num_threads(old.x86_threads);
  config.set_device_id(old.device_id);
  config.set_valid_places(places);
  if (old.from_memory) {
    config.set_model_buffer(old.model.data(), old.model.size(), old.params.data(),
                            old.params.size());
  } else {
    config.set_model_file(old.model);
    config.set_param_file(old.params);
  }
  return CreatePaddlePredictor(config);
}

}  // namespace

Result FromCxx(const Cxx& old) { return CreateFromOld(old.files, old.valid_places); }
Result FromMobile(const Files& old) { return CreateFromOld(old, {}); }
void Warn(const char* setter) { scull_detail::WarnOfNoEffect(setter); }

void SetModelBuffer(Files& old, const char* model, size_t model_size, const char* params,
                    size_t params_size) {
  old.model.assign(model, model_size);
  old.params.assign(params, params_size);
  old.from_memory = true;
}

}  // namespace paddle::lite_api::first_layout
