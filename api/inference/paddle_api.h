#pragma once

// Paddle Inference as it was spelled before Paddle 2. paddle_infer::Predictor is built on it.

#include <cassert>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "paddle_tensor.h"

namespace paddle {

struct AnalysisConfig;
using PaddleDType = paddle_infer::DataType;
using PaddlePlace = paddle_infer::PlaceType;
using PaddleDataLayout = paddle_infer::DataLayout;

// Bytes of its own, or the caller's. A copy copies the first kind and shares the second.
class PaddleBuf {
 public:
  PaddleBuf() = default;
  explicit PaddleBuf(size_t length) : own_(length) {}
  PaddleBuf(void* data, size_t length) : lent_(data), lent_length_(length) {}

  // Makes room for at least `length` bytes. Throws if the caller's memory is too small.
  void Resize(size_t length);
  void Reset(void* data, size_t length) { *this = PaddleBuf(data, length); }
  void* data() const { return lent_ ? lent_ : own_.data(); }
  size_t length() const { return lent_ ? lent_length_ : own_.size(); }
  bool empty() const { return length() == 0; }

 private:
  mutable std::vector<char> own_;
  void* lent_ = nullptr;
  size_t lent_length_ = 0;
};

struct PaddleTensor {
  std::string name;
  std::vector<int> shape;
  PaddleBuf data;
  PaddleDType dtype = PaddleDType::FLOAT32;
  std::vector<std::vector<size_t>> lod;
};

class ZeroCopyTensor : public paddle_infer::Tensor {
 public:
  using Tensor::Tensor;
  template <typename T>
  void copy_from_cpu(const T* source) {
    CopyFromCpu(source);
  }
  template <typename T>
  void copy_to_cpu(T* target) {
    CopyToCpu(target);
  }
};

class PaddlePredictor {
 public:
  struct Config {
    std::string model_dir;
  };

  explicit PaddlePredictor(std::shared_ptr<paddle_infer::scull_detail::Session> session)
      : session_(std::move(session)) {}
  PaddlePredictor(const PaddlePredictor&) = delete;
  PaddlePredictor& operator=(const PaddlePredictor&) = delete;

  // In the order of the model's feeds and fetches.
  std::vector<std::string> GetInputNames();
  std::vector<std::string> GetOutputNames();
  // As the model declares them, with -1 for a size that varies.
  std::map<std::string, std::vector<int64_t>> GetInputTensorShape();
  std::map<std::string, std::vector<int64_t>> GetOutputTensorShape();
  std::map<std::string, PaddleDType> GetInputTypes();
  std::map<std::string, PaddleDType> GetOutputTypes();

  std::unique_ptr<ZeroCopyTensor> GetInputTensor(const std::string& name);
  std::unique_ptr<ZeroCopyTensor> GetOutputTensor(const std::string& name);
  // These return true or throw.
  bool ZeroCopyRun();
  bool Run(const std::vector<PaddleTensor>& inputs, std::vector<PaddleTensor>* outputs,
           int batch_size = -1);

  // Shares the weights, and may run beside this one.
  std::unique_ptr<PaddlePredictor> Clone(void* stream = nullptr);

  void ClearIntermediateTensor() {}  // each is already dropped at its last use
  // Gives back only what recent runs did not need. Like Paddle on the CPU, it returns 0.
  uint64_t TryShrinkMemory();
  void* GetExecStream() const { return nullptr; }

 private:
  std::shared_ptr<paddle_infer::scull_detail::Session> session_;
};

struct NativeConfig : public PaddlePredictor::Config {
  std::string prog_file;
  std::string param_file;
  bool use_gpu = false;
  bool use_xpu = false;
  int device = 0;
  float fraction_of_gpu_memory = -1;
  bool specify_input_name = false;

  void SetCpuMathLibraryNumThreads(int threads) { threads_ = threads; }
  int cpu_math_library_num_threads() const { return threads_; }

 private:
  int threads_ = 1;
};

template <typename ConfigT>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(const ConfigT& config);
template <>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(const AnalysisConfig& config);
template <>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(const NativeConfig& config);

enum class PaddleEngineKind { kNative, kAutoMixedTensorRT, kAnalysis };

template <typename ConfigT, PaddleEngineKind>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(const ConfigT& config) {
  return CreatePaddlePredictor<ConfigT>(config);
}

int PaddleDtypeSize(PaddleDType type);
// Starts with the release of Paddle whose interface this is, since bindings parse that.
std::string get_version();
inline void UpdateDllFlag(const char* /*name*/, const char* /*value*/) {}

}  // namespace paddle
