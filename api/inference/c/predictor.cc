#include "api/inference/c/config.h"
#include "api/inference/c/pd_predictor.h"
#include "api/inference/c/tensor.h"

using namespace paddle_infer::c_api;
using paddle_infer::Predictor;

struct PD_Predictor {
  std::shared_ptr<Predictor> predictor;
};

namespace {

Predictor& PredictorOf(PD_Predictor* predictor) {
  return *Required(predictor, "predictor")->predictor;
}

std::vector<IOInfo> Describe(const std::vector<std::string>& names,
                             const std::map<std::string, std::vector<int64_t>>& shapes,
                             const std::map<std::string, paddle_infer::DataType>& types) {
  std::vector<IOInfo> infos;
  for (const std::string& name : names) infos.push_back({name, shapes.at(name), types.at(name)});
  return infos;
}

}  // namespace

PD_Predictor* PD_PredictorCreate(PD_Config* config) {
  return Guarded<PD_Predictor*>(nullptr, [&] {
    if (Required(config, "config")->failure) std::rethrow_exception(config->failure);
    return new PD_Predictor{paddle_infer::CreatePredictor(config->config)};
  });
}

PD_Predictor* PD_PredictorClone(PD_Predictor* predictor) {
  return Guarded<PD_Predictor*>(nullptr,
                                [&] { return new PD_Predictor{PredictorOf(predictor).Clone()}; });
}

void PD_PredictorDestroy(PD_Predictor* predictor) { delete predictor; }

size_t PD_PredictorGetInputNum(PD_Predictor* predictor) {
  return Guarded<size_t>(0, [&] { return PredictorOf(predictor).GetInputNames().size(); });
}

size_t PD_PredictorGetOutputNum(PD_Predictor* predictor) {
  return Guarded<size_t>(0, [&] { return PredictorOf(predictor).GetOutputNames().size(); });
}

PD_OneDimArrayCstr* PD_PredictorGetInputNames(PD_Predictor* predictor) {
  return Give([&] { return PredictorOf(predictor).GetInputNames(); });
}

PD_OneDimArrayCstr* PD_PredictorGetOutputNames(PD_Predictor* predictor) {
  return Give([&] { return PredictorOf(predictor).GetOutputNames(); });
}

PD_IOInfos* PD_PredictorGetInputInfos(PD_Predictor* predictor) {
  return Give([&] {
    Predictor& p = PredictorOf(predictor);
    return Describe(p.GetInputNames(), p.GetInputTensorShape(), p.GetInputTypes());
  });
}

PD_IOInfos* PD_PredictorGetOutputInfos(PD_Predictor* predictor) {
  return Give([&] {
    Predictor& p = PredictorOf(predictor);
    return Describe(p.GetOutputNames(), p.GetOutputTensorShape(), p.GetOutputTypes());
  });
}

PD_Tensor* PD_PredictorGetInputHandle(PD_Predictor* predictor, const char* name) {
  return Guarded<PD_Tensor*>(nullptr, [&] {
    return new PD_Tensor{PredictorOf(predictor).GetInputHandle(Required(name, "name"))};
  });
}

PD_Tensor* PD_PredictorGetOutputHandle(PD_Predictor* predictor, const char* name) {
  return Guarded<PD_Tensor*>(nullptr, [&] {
    return new PD_Tensor{PredictorOf(predictor).GetOutputHandle(Required(name, "name"))};
  });
}

PD_Bool PD_PredictorRun(PD_Predictor* predictor) {
  return Guarded<PD_Bool>(FALSE, [&] { return PredictorOf(predictor).Run(); });
}

void PD_PredictorClearIntermediateTensor(PD_Predictor* predictor) {
  Attempt([&] { PredictorOf(predictor).ClearIntermediateTensor(); });
}

uint64_t PD_PredictorTryShrinkMemory(PD_Predictor* predictor) {
  return Guarded<uint64_t>(0, [&] { return PredictorOf(predictor).TryShrinkMemory(); });
}

const char* PD_GetVersion() {
  return Guarded("", [] {
    static const std::string version = paddle_infer::GetVersion();
    return version.c_str();
  });
}
