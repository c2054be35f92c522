#include <algorithm>

#include "api/lite/power_mode.h"
#include "api/lite/save.h"
#include "api/lite/tensor_state.h"
#include "api/predictor.h"
#include "api/version.h"
#include "framework/core/log.h"
#include "framework/core/names.h"
#include "framework/os/fork.h"

namespace paddle::lite_api {
namespace {

using scull::DenseTensor;
using scull::Predictor;
using Names = std::vector<std::string>;

class LitePredictor final : public PaddlePredictor {
 public:
  LitePredictor(Predictor predictor, int cuda_device)
      : predictor_(std::move(predictor)), cuda_device_(cuda_device) {
    // An unknown size is how a tensor tells that Resize has not been called.
    for (int i = 0; i < std::ssize(predictor_.inputs()); ++i) predictor_.Input(i).Resize({-1});
  }

  std::unique_ptr<Tensor> GetInput(int index) override { return Handle(predictor_.Input(index)); }
  std::unique_ptr<Tensor> GetInputByName(const std::string& name) override {
    return Handle(predictor_.Input(name));
  }
  std::unique_ptr<const Tensor> GetOutput(int index) const override {
    return Handle(predictor_.Output(index));
  }
  Names GetInputNames() override { return scull::NamesOf(predictor_.inputs()); }
  Names GetOutputNames() override { return scull::NamesOf(predictor_.outputs()); }
  Names GetParamNames() override { return predictor_.WeightNames(); }

  void Run() override {
    for (int i = 0; i < std::ssize(predictor_.inputs()); ++i) {
      // Shared memory comes without a type.
      DenseTensor& input = predictor_.Input(i);
      if (input.initialized() && input.dtype() == scull::DataType::kUndefined) {
        const scull::DataType declared = predictor_.inputs()[i].dtype;
        input.set_dtype(declared == scull::DataType::kUndefined ? scull::DataType::kFloat32
                                                                : declared);
      }
    }
    predictor_.Run();
  }

  std::unique_ptr<const Tensor> GetTensor(const std::string& name) const override {
    return Handle(predictor_.GetTensor(name));
  }
  std::unique_ptr<Tensor> GetMutableTensor(const std::string& name) override {
    const bool is_input = std::ranges::count(GetInputNames(), name) > 0;
    return Handle(is_input ? predictor_.Input(name) : predictor_.MutableWeight(name));
  }

  std::shared_ptr<PaddlePredictor> Clone() override { return Clone({}); }
  std::shared_ptr<PaddlePredictor> Clone(const Names& own_weights) override {
    Predictor clone = predictor_.Clone();
    for (const std::string& name : own_weights) clone.MutableWeight(name);
    return std::make_shared<LitePredictor>(std::move(clone), cuda_device_);
  }

  void SaveOptimizedModel(const std::string& path, LiteModelType type, bool) override {
    scull::SaveForLite(predictor_.ToModel(), path, type);
  }
  bool TryShrinkMemory() override {
    predictor_.ShrinkMemory();
    return true;
  }
  void SetStream(TargetType, void*) override { scull::Warn("SetStream has no effect in Scull"); }
  std::string GetVersion() const override { return "scull " SCULL_VERSION; }

 private:
  // Paddle-Lite has one Tensor class, and marks a read-only one only by a const handle.
  std::unique_ptr<Tensor> Handle(const DenseTensor& tensor) const {
    const scull::ForkSafeLock lock(states_mutex_);
    const Tensor::State fresh{const_cast<DenseTensor*>(&tensor), cuda_device_};
    return std::make_unique<Tensor>(&states_.try_emplace(&tensor, fresh).first->second);
  }

  mutable Predictor predictor_;
  int cuda_device_;
  mutable std::mutex states_mutex_;
  mutable std::map<const DenseTensor*, Tensor::State> states_;
};

scull::PredictorOptions OptionsOf(const ConfigBase& config) {
  return {.threads = std::max({config.threads(), config.x86_math_num_threads(), 1}),
          .cpus = scull::CoresFor(config.power_mode())};
}

// The first of the places that is a CPU or a CUDA device.
scull::Place ChoosePlace(const CxxConfig& config) {
  using enum TargetType;
  for (const Place& place : config.valid_places()) {
    const TargetType target = place.target;
    if (target == kCUDA) {
      return scull::CUDAPlace(place.device != 0 ? place.device : config.get_device_id());
    }
    if (target == kHost || target == kX86 || target == kARM || target == kAny) {
      return scull::CPUPlace();
    }
  }
  SCULL_ENFORCE(config.valid_places().empty(),
                "none of the valid places is kHost, kX86, kARM or kCUDA");
  return scull::CPUPlace();
}

std::shared_ptr<PaddlePredictor> Create(const ConfigBase& config, bool from_memory,
                                        const std::string& model, const std::string& params,
                                        const scull::Place& place) {
  scull::PredictorOptions options = OptionsOf(config);
  options.place = place;
  const int cuda_device = place.is_cpu() ? config.get_device_id() : place.index();
  if (from_memory) {
    return std::make_shared<LitePredictor>(Predictor::FromMemory(model, params, options),
                                           cuda_device);
  }
  const std::string& path = model.empty() ? config.model_dir() : model;
  SCULL_ENFORCE(!path.empty(), "the config names no model");
  options.params = params;
  return std::make_shared<LitePredictor>(Predictor(path, options), cuda_device);
}

}  // namespace

void scull_detail::WarnOfNoEffect(const char* setter) {
  scull::Warn(scull::StrCat(setter, " has no effect in Scull"));
}

const CxxModelBuffer& CxxConfig::get_model_buffer() const {
  SCULL_ENFORCE(buffer_ != nullptr, "the config has no model buffer");
  return *buffer_;
}

void MobileConfig::set_model_buffer(const char* model, size_t model_size, const char* params,
                                    size_t params_size) {
  scull::Warn("set_model_buffer is deprecated; use set_model_from_buffer");
  Set(std::string(model, model_size), true);
  params_.assign(params, params_size);
}

template <>
std::shared_ptr<PaddlePredictor> CreatePaddlePredictor(const CxxConfig& config) {
  return Create(config, config.is_model_from_memory(), config.model_file(), config.param_file(),
                ChoosePlace(config));
}

template <>
std::shared_ptr<PaddlePredictor> CreatePaddlePredictor(const MobileConfig& config) {
  return Create(config, config.is_model_from_memory(), config.lite_model_file(),
                config.param_buffer(), scull::CPUPlace());
}

}  // namespace paddle::lite_api
