#pragma once

// Paddle-Lite's predictor API, over scull::Predictor. Where Paddle-Lite aborts, this throws
// scull::Error, which is a std::runtime_error.

// Programs rely on getting these without asking.
#include <algorithm>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "api/lite/paddle_config.h"
#include "api/lite/paddle_place.h"

#if SCULL_CXX_STANDARD >= 202002L
#include "framework/core/error.h"
#endif

namespace paddle {
namespace lite_api {

using shape_t = std::vector<int64_t>;
using lod_t = std::vector<std::vector<uint64_t>>;

// A handle to one of a predictor's tensors, valid while the predictor lives.
class SCULL_API Tensor {
 public:
  struct State;
  explicit Tensor(State* state) : state_(state) {}

  void Resize(const shape_t& shape);

  template <typename T>
  const T* data() const {
    return static_cast<const T*>(Elements(PrecisionTypeTrait<T>::Type()));
  }
  template <typename T>
  T* mutable_data(TargetType target = TargetType::kHost) const {
    return static_cast<T*>(Allocate(PrecisionTypeTrait<T>::Type(), target));
  }
  template <typename T, TargetType target = TargetType::kHost>
  void CopyFromCpu(const T* source) {
    CopyIn(source, PrecisionTypeTrait<T>::Type(), target);
  }
  template <typename T>
  void CopyToCpu(T* target) const {
    CopyOut(target, PrecisionTypeTrait<T>::Type());
  }
  void* mutable_metal_data(void* texture) const;  // throws
  // The memory must outlive the runs that read it.
  void ShareExternalMemory(void* data, size_t bytes, TargetType target);

  shape_t shape() const;
  TargetType target() const;
  PrecisionType precision() const;
  void SetPrecision(PrecisionType precision);
  lod_t lod() const;
  void SetLoD(const lod_t& lod);
  bool IsInitialized() const;

 private:
  const void* Elements(PrecisionType precision) const;
  void* Allocate(PrecisionType precision, TargetType target) const;
  void CopyIn(const void* source, PrecisionType precision, TargetType target);
  void CopyOut(void* target, PrecisionType precision) const;

  State* state_;
};

class SCULL_API PaddlePredictor {
 public:
  virtual ~PaddlePredictor() = default;

  virtual std::unique_ptr<Tensor> GetInput(int index) = 0;
  virtual std::unique_ptr<Tensor> GetInputByName(const std::string& name) = 0;
  virtual std::unique_ptr<const Tensor> GetOutput(int index) const = 0;
  virtual std::vector<std::string> GetInputNames() = 0;
  virtual std::vector<std::string> GetOutputNames() = 0;
  virtual void Run() = 0;

  // An input, an output or a weight.
  virtual std::unique_ptr<const Tensor> GetTensor(const std::string& name) const = 0;
  // An input or a weight. A change to a weight takes effect on this predictor's next run.
  virtual std::unique_ptr<Tensor> GetMutableTensor(const std::string& name) = 0;
  virtual std::vector<std::string> GetParamNames() = 0;

  virtual std::shared_ptr<PaddlePredictor> Clone() = 0;
  virtual std::shared_ptr<PaddlePredictor> Clone(const std::vector<std::string>& own_weights) = 0;

  // kProtobuf writes `model` and `params` in the folder `path`; kNaiveBuffer writes `path`.nb.
  virtual void SaveOptimizedModel(const std::string& path,
                                  LiteModelType type = LiteModelType::kProtobuf,
                                  bool record_info = false) = 0;
  virtual bool TryShrinkMemory() = 0;
  virtual void SetStream(TargetType target, void* stream) = 0;
  virtual std::string GetVersion() const = 0;
};

// The number keeps apart programs that were built when the configs had fewer members.
template <typename ConfigT, int kLayout = 2>
std::shared_ptr<PaddlePredictor> CreatePaddlePredictor(const ConfigT& config);
template <>
SCULL_API std::shared_ptr<PaddlePredictor> CreatePaddlePredictor(const CxxConfig& config);
template <>
SCULL_API std::shared_ptr<PaddlePredictor> CreatePaddlePredictor(const MobileConfig& config);

inline bool IsOpenCLBackendValid(bool /*check_fp16*/ = false) { return false; }
inline int GetOpenCLDeviceType() { return -1; }  // there is none

}  // namespace lite_api
}  // namespace paddle
