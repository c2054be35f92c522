#pragma once

// Paddle Inference's C++ API, over scull::Predictor. It needs only C++11. Every failure is a
// scull::Error, which is a std::runtime_error.
//
// The headers in this folder name each other without a path, so that they can stand in for
// Paddle's wherever a build looks for those.

// Programs rely on getting these from Paddle's headers.
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "paddle_analysis_config.h"
#include "paddle_api.h"

namespace paddle_infer {

using Config = paddle::AnalysisConfig;
using PrecisionType = Config::Precision;
using paddle::UpdateDllFlag;
using paddle::XpuConfig;

// paddle::PaddlePredictor under newer names. One thread may use it at a time.
class Predictor {
  using Shapes = std::map<std::string, std::vector<int64_t>>;
  using Types = std::map<std::string, DataType>;

 public:
  explicit Predictor(const Config& config) : old_(paddle::CreatePaddlePredictor(config)) {}
  explicit Predictor(std::unique_ptr<paddle::PaddlePredictor>&& old) : old_(std::move(old)) {}

  std::vector<std::string> GetInputNames() { return old_->GetInputNames(); }
  std::vector<std::string> GetOutputNames() { return old_->GetOutputNames(); }
  Shapes GetInputTensorShape() { return old_->GetInputTensorShape(); }
  Shapes GetOutputTensorShape() { return old_->GetOutputTensorShape(); }
  Types GetInputTypes() { return old_->GetInputTypes(); }
  Types GetOutputTypes() { return old_->GetOutputTypes(); }

  std::unique_ptr<Tensor> GetInputHandle(const std::string& name) {
    return old_->GetInputTensor(name);
  }
  std::unique_ptr<Tensor> GetOutputHandle(const std::string& name) {
    return old_->GetOutputTensor(name);
  }
  bool Run() { return old_->ZeroCopyRun(); }

  std::unique_ptr<Predictor> Clone(void* stream = nullptr) {
    return std::unique_ptr<Predictor>(new Predictor(old_->Clone(stream)));
  }
  void ClearIntermediateTensor() { old_->ClearIntermediateTensor(); }
  uint64_t TryShrinkMemory() { return old_->TryShrinkMemory(); }
  void* GetExecStream() const { return old_->GetExecStream(); }

 private:
  std::unique_ptr<paddle::PaddlePredictor> old_;
};

inline std::shared_ptr<Predictor> CreatePredictor(const Config& config) {
  return std::make_shared<Predictor>(config);
}

inline int GetNumBytesOfDataType(DataType type) { return paddle::PaddleDtypeSize(type); }
inline std::string GetVersion() { return paddle::get_version(); }
inline std::tuple<int, int, int> GetTrtCompileVersion() { return std::make_tuple(0, 0, 0); }
inline std::tuple<int, int, int> GetTrtRuntimeVersion() { return std::make_tuple(0, 0, 0); }

namespace services {

// A predictor and its clones: one for each of `size` threads.
class PredictorPool {
 public:
  explicit PredictorPool(const Config& config, size_t size = 1);
  Predictor* Retrieve(size_t index);
  Predictor* Retrive(size_t index) { return Retrieve(index); }  // as Paddle 2 spells it

 private:
  std::vector<std::unique_ptr<Predictor>> predictors_;
};

}  // namespace services
}  // namespace paddle_infer
