#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "paddle_float16.h"
#include "paddle_infer_declare.h"

namespace paddle_infer {

enum DataType { FLOAT32, INT64, INT32, UINT8, INT8, FLOAT16, BOOL, FLOAT64, BFLOAT16 };
enum class PlaceType { kUNK = -1, kCPU, kGPU, kXPU, kIPU, kCUSTOM };
enum class DataLayout { kUNK = -1, kAny, kNHWC, kNCHW };

using CallbackFunc = void (*)(void*);

// Programs use all of Paddle's namespace, which would make a `detail` of their own ambiguous.
namespace scull_detail {

class Session;

constexpr DataType TypeOf(const float*) { return FLOAT32; }
constexpr DataType TypeOf(const int64_t*) { return INT64; }
constexpr DataType TypeOf(const int32_t*) { return INT32; }
constexpr DataType TypeOf(const uint8_t*) { return UINT8; }
constexpr DataType TypeOf(const int8_t*) { return INT8; }
constexpr DataType TypeOf(const phi::dtype::float16*) { return FLOAT16; }
constexpr DataType TypeOf(const bool*) { return BOOL; }
constexpr DataType TypeOf(const double*) { return FLOAT64; }
constexpr DataType TypeOf(const phi::dtype::bfloat16*) { return BFLOAT16; }

// Which of a predictor's tensors a handle stands for.
struct Port {
  std::string name;
  bool is_input;  // whether it was asked for as one, and so may be changed
};

}  // namespace scull_detail

// A handle to an input or an output. It follows that tensor from run to run, and keeps the
// predictor's state alive.
class Tensor {
 public:
  Tensor(std::shared_ptr<scull_detail::Session> session, scull_detail::Port port)
      : session_(std::move(session)), port_(std::move(port)) {}
  virtual ~Tensor() = default;

  void Reshape(const std::vector<int>& shape);

  template <typename T>
  void CopyFromCpu(const T* source) {
    CopyIn(source, scull_detail::TypeOf(source));
  }
  template <typename T>
  void CopyToCpu(T* target) const {
    CopyOut(target, scull_detail::TypeOf(target));
  }
  // Both are complete on return.
  template <typename T>
  void CopyToCpuAsync(T* target, void* /*stream*/) const {
    CopyToCpu(target);
  }
  template <typename T>
  void CopyToCpuAsync(T* target, CallbackFunc when_done, void* argument) const {
    CopyToCpu(target);
    if (when_done) when_done(argument);
  }

  template <typename T>
  T* mutable_data(PlaceType place) {
    return static_cast<T*>(Allocate(scull_detail::TypeOf(static_cast<T*>(nullptr)), place));
  }
  // Also says where the elements are, and how many.
  template <typename T>
  T* data(PlaceType* place, int* size) const {
    return static_cast<T*>(Elements(scull_detail::TypeOf(static_cast<T*>(nullptr)), place, size));
  }
  // Later runs read this input from the caller's memory, or leave this output there.
  template <typename T>
  void ShareExternalData(const T* data, const std::vector<int>& shape, PlaceType place,
                         DataLayout /*layout*/ = DataLayout::kNCHW) {
    Borrow(data, scull_detail::TypeOf(data), shape, place);
  }

  // A tensor that holds nothing yet has the shape {0}, and the type that the model declares.
  std::vector<int> shape() const;
  DataType type() const;
  PlaceType place() const;
  const std::string& name() const { return port_.name; }
  void SetLoD(const std::vector<std::vector<size_t>>& lod);
  std::vector<std::vector<size_t>> lod() const;

 private:
  void CopyIn(const void* source, DataType type);
  void CopyOut(void* target, DataType type) const;
  void* Allocate(DataType type, PlaceType place);
  void* Elements(DataType type, PlaceType* place, int* size) const;
  void Borrow(const void* data, DataType type, const std::vector<int>& shape, PlaceType place);

  std::shared_ptr<scull_detail::Session> session_;
  scull_detail::Port port_;
};

}  // namespace paddle_infer
