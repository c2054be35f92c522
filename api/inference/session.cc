#include "api/inference/session.h"

#include <algorithm>

#include "framework/core/device_context.h"
#include "framework/core/log.h"

namespace paddle_infer::scull_detail {
namespace {

using scull::DenseTensor;

// In the order of paddle_infer::DataType.
constexpr scull::DataType kTypes[] = {
    scull::DataType::kFloat32, scull::DataType::kInt64,   scull::DataType::kInt32,
    scull::DataType::kUInt8,   scull::DataType::kInt8,    scull::DataType::kFloat16,
    scull::DataType::kBool,    scull::DataType::kFloat64, scull::DataType::kBFloat16};

int IndexOf(const std::vector<scull::TensorInfo>& infos, const std::string& name) {
  const auto found = std::ranges::find(infos, name, &scull::TensorInfo::name);
  return found == infos.end() ? -1 : static_cast<int>(found - infos.begin());
}

scull::Predictor Open(const paddle::AnalysisConfig& config) {
  SCULL_ENFORCE(config.is_valid(), "the config has been marked invalid");
  scull::PredictorOptions options = OptionsOf(config);
  if (config.model_from_memory()) {
    return scull::Predictor::FromBytes(config.prog_file(), config.params_file(), false, options,
                                       SettingsOf(config));
  }
  const std::string& model = config.model_dir().empty() ? config.prog_file() : config.model_dir();
  SCULL_ENFORCE(!model.empty(), "the config names no model");
  options.params = config.params_file();
  return scull::Predictor(model, options, SettingsOf(config));
}

}  // namespace

scull::PredictorOptions OptionsOf(const paddle::AnalysisConfig& config) {
  scull::PredictorOptions options{.threads = std::max(config.cpu_math_library_num_threads(), 1)};
  if (config.use_gpu()) {
    options.place = scull::CUDAPlace(config.gpu_device_id());
    options.allow_tf32 = config.gpu_precision() != paddle::AnalysisConfig::Precision::kFloat32;
  }
  return options;
}

scull::Predictor::DeviceSettings SettingsOf(const paddle::AnalysisConfig& config) {
  const bool is_half =
      config.use_gpu() && config.gpu_precision() == paddle::AnalysisConfig::Precision::kHalf;
  return {.precision = is_half ? scull::DataType::kFloat16 : scull::DataType::kFloat32};
}

scull::DataType ToScull(DataType type) {
  SCULL_ENFORCE(static_cast<size_t>(type) < std::size(kTypes), static_cast<int>(type),
                " is not a DataType");
  return kTypes[type];
}

DataType FromScull(scull::DataType dtype) {
  if (dtype == scull::DataType::kUndefined) return FLOAT32;
  const auto* found = std::ranges::find(kTypes, dtype);
  SCULL_ENFORCE(found != std::end(kTypes), "Paddle Inference has no DataType for ", dtype);
  return static_cast<DataType>(found - kTypes);
}

Session::Session(const paddle::AnalysisConfig& config)
    : Session(Open(config), config.gpu_device_id(), config.specify_input_name()) {}

Session::Session(scull::Predictor predictor, int gpu, bool inputs_by_name)
    : predictor_(std::move(predictor)), gpu_(gpu), inputs_by_name_(inputs_by_name) {
  // An unknown size is how an input tells that Reshape has not been called.
  for (int i = 0; i < std::ssize(predictor_.inputs()); ++i) predictor_.Input(i).Resize({-1});
}

scull::DataType Session::TypeOf(const Port& port) {
  const DenseTensor& tensor = Read(port);
  const auto& infos = port.is_input ? predictor_.inputs() : predictor_.outputs();
  const int index = IndexOf(infos, port.name);
  return tensor.initialized() || index < 0 ? tensor.dtype() : infos[index].dtype;
}

std::shared_ptr<Session> Session::Clone() const {
  return std::shared_ptr<Session>(new Session(predictor_.Clone(), gpu_, inputs_by_name_));
}

scull::Place Session::PlaceOf(PlaceType place) const {
  if (place == PlaceType::kGPU) return scull::CUDAPlace(gpu_);
  SCULL_ENFORCE(place == PlaceType::kCPU, "a tensor's place must be kCPU or kGPU, not number ",
                static_cast<int>(place));
  return scull::CPUPlace();
}

const DenseTensor& Session::Read(const Port& port) {
  const int input = IndexOf(predictor_.inputs(), port.name);
  if (port.is_input && input >= 0) return predictor_.Input(input);
  const DenseTensor& tensor = predictor_.GetTensor(port.name);
  const auto lent = lent_outputs_.find(IndexOf(predictor_.outputs(), port.name));
  return lent != lent_outputs_.end() && tensor.initialized() ? lent->second : tensor;
}

DenseTensor& Session::Write(const Port& port) {
  SCULL_ENFORCE(port.is_input, "the handle of output '", port.name, "' can only be read");
  const bool is_weight = IndexOf(predictor_.inputs(), port.name) < 0 &&
                         std::ranges::count(predictor_.WeightNames(), port.name) > 0;
  return is_weight ? predictor_.MutableWeight(port.name) : predictor_.Input(port.name);
}

void Session::LendForOutput(const Port& port, DenseTensor memory) {
  const int output = IndexOf(predictor_.outputs(), port.name);
  SCULL_ENFORCE(output >= 0, "'", port.name, "' is not an output");
  lent_outputs_[output] = std::move(memory);
}

void Session::Run() {
  const std::vector<DenseTensor>& outputs = predictor_.Run();
  std::erase_if(lent_outputs_, [&](const auto& loan) {
    const DenseTensor& output = outputs[loan.first];
    const DenseTensor& memory = loan.second;
    if (output.dtype() == memory.dtype() && output.bytes() <= memory.buffer()->size) return false;
    scull::Warn(scull::StrCat("output '", predictor_.outputs()[loan.first].name, "' is ", output,
                              ", and no longer goes to the memory that was shared for it"));
    return true;
  });
  for (auto& [index, memory] : lent_outputs_) {
    const DenseTensor& output = outputs[index];
    memory.Resize(output.dims()).set_lod(output.lod());
    scull::DeviceContext& context = *scull::DeviceContextPool::Instance().Get(memory.place());
    context.CopyFromHost(memory.buffer()->data, output.raw_data(), output.bytes());
    context.Wait();
  }
}

}  // namespace paddle_infer::scull_detail
