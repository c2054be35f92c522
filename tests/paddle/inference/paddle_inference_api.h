#pragma once

// Paddle's wheels export its C++ inference API from libpaddle.so, but hold no header for it. This
// declares as much as the contract calls. Paddle's objects are opaque, and are never destroyed.

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace paddle {

struct AnalysisConfig {
  enum class Precision { kFloat32, kInt8, kHalf };
  AnalysisConfig();
  AnalysisConfig(const AnalysisConfig& other);
  explicit AnalysisConfig(const std::string& folder);
  AnalysisConfig(const std::string& program, const std::string& params);
  void SetModel(const std::string& program, const std::string& params);
  void SetModelBuffer(const char* program, size_t program_size, const char* params, size_t size);
  void SetCpuMathLibraryNumThreads(int threads);
  void EnableXpu(int, bool, bool, const std::string&, const std::string&, bool, bool);
  void DisableGpu();
  void DisableMKLDNN();
  void DisableGlogInfo();

  alignas(16) char state[1 << 15];
};

}  // namespace paddle

namespace phi {
namespace dtype {
struct float16 {
  uint16_t x;
};
}  // namespace dtype
}  // namespace phi

namespace paddle_infer {

using Config = paddle::AnalysisConfig;
enum DataType { FLOAT32, INT64, INT32, UINT8, INT8, FLOAT16, BOOL, FLOAT64, BFLOAT16 };
enum class PlaceType { kUNK = -1, kCPU };
enum class DataLayout { kUNK = -1, kAny, kNHWC, kNCHW };

class Tensor {
 public:
  void Reshape(const std::vector<int>& shape);
  template <typename T>
  T* mutable_data(PlaceType place);
  template <typename T>
  T* data(PlaceType* place, int* size) const;
  template <typename T>
  void CopyFromCpu(const T* source);
  template <typename T>
  void CopyToCpu(T* target) const;
  template <typename T>
  void ShareExternalData(const T* data, const std::vector<int>& shape, PlaceType place,
                         DataLayout layout = DataLayout::kNCHW);
  std::vector<int> shape() const;
  void SetLoD(const std::vector<std::vector<size_t>>& lod);
  std::vector<std::vector<size_t>> lod() const;
  const std::string& name() const;
  DataType type() const;
  PlaceType place() const;
};

class Predictor {
 public:
  std::vector<std::string> GetInputNames();
  std::vector<std::string> GetOutputNames();
  std::map<std::string, std::vector<int64_t>> GetInputTensorShape();
  std::map<std::string, std::vector<int64_t>> GetOutputTensorShape();
  std::map<std::string, DataType> GetInputTypes();
  std::map<std::string, DataType> GetOutputTypes();
  std::unique_ptr<Tensor> GetInputHandle(const std::string& name);
  std::unique_ptr<Tensor> GetOutputHandle(const std::string& name);
  bool Run();
  std::unique_ptr<Predictor> Clone(void* stream = nullptr);
  void ClearIntermediateTensor();
  uint64_t TryShrinkMemory();
  void* GetExecStream() const;
};

std::shared_ptr<Predictor> CreatePredictor(const Config& config);
int GetNumBytesOfDataType(DataType dtype);
std::string GetVersion();

namespace services {

class PredictorPool {
 public:
  explicit PredictorPool(const Config& config, size_t size = 1);
  Predictor* Retrieve(size_t index);  // Paddle 3
  Predictor* Retrive(size_t index);   // Paddle 2

  alignas(16) char state[256];
};

}  // namespace services
}  // namespace paddle_infer

namespace paddle {

class PaddleBuf {
 public:
  void Reset(void* data, size_t length);
  void* data() const { return data_; }
  size_t length() const { return length_; }

 private:
  void* data_ = nullptr;
  size_t length_ = 0;
  [[gnu::unused]] bool is_owned_ = true;
};

struct PaddleTensor {
  std::string name;
  std::vector<int> shape;
  PaddleBuf data;
  paddle_infer::DataType dtype;
  std::vector<std::vector<size_t>> lod;
};

class PaddlePredictor {
 public:
  virtual bool Run(const std::vector<PaddleTensor>& inputs, std::vector<PaddleTensor>* outputs,
                   int batch_size = -1) = 0;
};

template <typename Config>
std::unique_ptr<PaddlePredictor> CreatePaddlePredictor(const Config& config);

}  // namespace paddle
