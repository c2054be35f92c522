#include "api/inference/paddle_inference_api.h"
#include "api/inference/session.h"
#include "framework/core/names.h"

namespace paddle {
namespace {

using paddle_infer::scull_detail::FromScull;
using paddle_infer::scull_detail::Port;
using paddle_infer::scull_detail::Session;
using paddle_infer::scull_detail::ToScull;
using scull::DenseTensor;
using scull::TensorInfo;

std::map<std::string, std::vector<int64_t>> ShapesOf(const std::vector<TensorInfo>& infos) {
  std::map<std::string, std::vector<int64_t>> shapes;
  for (const TensorInfo& info : infos)
    shapes[info.name] = info.dims.value_or(std::vector<int64_t>());
  return shapes;
}

std::map<std::string, PaddleDType> TypesOf(const std::vector<TensorInfo>& infos) {
  std::map<std::string, PaddleDType> types;
  for (const TensorInfo& info : infos) types[info.name] = FromScull(info.dtype);
  return types;
}

std::unique_ptr<ZeroCopyTensor> Handle(const std::shared_ptr<Session>& session, const Port& port) {
  try {
    session->Read(port);
  } catch (...) {
    const scull::Predictor& predictor = session->predictor();
    const auto names = scull::NamesOf(port.is_input ? predictor.inputs() : predictor.outputs());
    scull::RethrowWithContext(scull::StrCat("the model's ", port.is_input ? "inputs" : "outputs",
                                            " are ", scull::QuotedList(names), ": "));
  }
  return std::make_unique<ZeroCopyTensor>(session, port);
}

DenseTensor ToDenseTensor(const PaddleTensor& given, const std::string& name) {
  const std::vector<int64_t> dims(given.shape.begin(), given.shape.end());
  const DenseTensor wanted(ToScull(given.dtype), scull::make_ddim(dims));
  SCULL_ENFORCE(wanted.numel() >= 0 && wanted.bytes() <= given.data.length(), "input '", name,
                "' is ", wanted, ", but its data has ", given.data.length(), " bytes");
  DenseTensor tensor = MakeTensor(wanted.dtype(), wanted.dims(), given.data.data(), wanted.numel());
  tensor.set_lod(given.lod);
  return tensor;
}

}  // namespace

void PaddleBuf::Resize(size_t length) {
  if (!lent_) return own_.resize(length);
  SCULL_ENFORCE(length <= lent_length_, "cannot grow the caller's ", lent_length_, " bytes to ",
                length);
}

std::vector<std::string> PaddlePredictor::GetInputNames() {
  return scull::NamesOf(session_->predictor().inputs());
}
std::vector<std::string> PaddlePredictor::GetOutputNames() {
  return scull::NamesOf(session_->predictor().outputs());
}
std::map<std::string, std::vector<int64_t>> PaddlePredictor::GetInputTensorShape() {
  return ShapesOf(session_->predictor().inputs());
}
std::map<std::string, std::vector<int64_t>> PaddlePredictor::GetOutputTensorShape() {
  return ShapesOf(session_->predictor().outputs());
}
std::map<std::string, PaddleDType> PaddlePredictor::GetInputTypes() {
  return TypesOf(session_->predictor().inputs());
}
std::map<std::string, PaddleDType> PaddlePredictor::GetOutputTypes() {
  return TypesOf(session_->predictor().outputs());
}

std::unique_ptr<ZeroCopyTensor> PaddlePredictor::GetInputTensor(const std::string& name) {
  return Handle(session_, {name, true});
}
std::unique_ptr<ZeroCopyTensor> PaddlePredictor::GetOutputTensor(const std::string& name) {
  return Handle(session_, {name, false});
}

bool PaddlePredictor::ZeroCopyRun() {
  session_->Run();
  return true;
}

bool PaddlePredictor::Run(const std::vector<PaddleTensor>& inputs,
                          std::vector<PaddleTensor>* outputs, int) {
  SCULL_ENFORCE(outputs != nullptr, "the list for the outputs is a null pointer");
  const std::vector<std::string> names = GetInputNames();
  SCULL_ENFORCE_EQ(inputs.size(), names.size(), "number of inputs");
  scull::NamedTensors feeds;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string& name = session_->matches_inputs_by_name() ? inputs[i].name : names[i];
    const bool is_new = feeds.emplace(name, ToDenseTensor(inputs[i], name)).second;
    SCULL_ENFORCE(is_new, "input '", name, "' is given twice");
  }
  const std::vector<DenseTensor>& results = session_->predictor().Run(feeds);

  outputs->resize(results.size());
  for (size_t i = 0; i < results.size(); ++i) {
    const DenseTensor& result = results[i];
    PaddleTensor& output = (*outputs)[i];
    output.name = session_->predictor().outputs()[i].name;
    output.shape.assign(result.dims().begin(), result.dims().end());
    output.dtype = FromScull(result.dtype());
    output.lod = result.lod();
    output.data.Resize(result.bytes());
    std::copy_n(static_cast<const char*>(result.raw_data()), result.bytes(),
                static_cast<char*>(output.data.data()));
  }
  return true;
}

std::unique_ptr<PaddlePredictor> PaddlePredictor::Clone(void*) {
  return std::make_unique<PaddlePredictor>(session_->Clone());
}

uint64_t PaddlePredictor::TryShrinkMemory() {
  session_->predictor().TrimMemory();
  return 0;
}

template <>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(const AnalysisConfig& config) {
  return std::make_unique<PaddlePredictor>(std::make_shared<Session>(config));
}

template <>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(const NativeConfig& native) {
  AnalysisConfig config(native.model_dir);
  config.SetProgFile(native.prog_file);
  config.SetParamsFile(native.param_file);
  config.SetCpuMathLibraryNumThreads(native.cpu_math_library_num_threads());
  config.SwitchSpecifyInputNames(native.specify_input_name);
  if (native.use_gpu) config.EnableUseGpu(0, native.device);
  if (native.use_xpu) config.EnableXpu();
  return CreatePaddlePredictor(config);
}

int PaddleDtypeSize(PaddleDType type) { return static_cast<int>(SizeOf(ToScull(type))); }

}  // namespace paddle

namespace paddle_infer::services {

PredictorPool::PredictorPool(const Config& config, size_t size) {
  SCULL_ENFORCE(size >= 1, "a pool needs at least one predictor");
  predictors_.push_back(std::make_unique<Predictor>(config));
  while (predictors_.size() < size) predictors_.push_back(predictors_[0]->Clone());
}

Predictor* PredictorPool::Retrieve(size_t index) {
  SCULL_ENFORCE_LT(index, predictors_.size(), "index in the pool");
  return predictors_[index].get();
}

}  // namespace paddle_infer::services
