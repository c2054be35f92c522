#pragma once

// Part of paddle/extension.h.

#include "call.h"

namespace paddle {
namespace scull_glue {

// One reference to a tensor of the table's.
class Reference {
 public:
  explicit Reference(const scull_op_tensor* owned = nullptr) : tensor_(owned) {}
  Reference(const Reference& other) : tensor_(other.tensor_) {
    if (tensor_) api->retain(tensor_);
  }
  Reference(Reference&& other) noexcept : tensor_(std::exchange(other.tensor_, nullptr)) {}
  Reference& operator=(Reference other) noexcept {
    std::swap(tensor_, other.tensor_);
    return *this;
  }
  ~Reference() {
    if (tensor_) api->release(tensor_);
  }

  const scull_op_tensor* get() const { return tensor_; }

 private:
  const scull_op_tensor* tensor_;
};

inline Reference Allocate(const IntArray& shape, DataType dtype, const Place& place) {
  const ScullsTurn turn;
  return Reference(
      Checked(turn.call(), api->allocate(turn.call(), KindOf(place), static_cast<int32_t>(dtype),
                                         shape.size(), shape.data())));
}

inline Reference View(const scull_op_tensor& tensor, int64_t first, const IntArray& shape) {
  const scull_op_tensor* view = api->view(nullptr, &tensor, first, shape.size(), shape.data());
  if (!view) Throw("the shape does not fit a tensor of ", tensor.count, " elements");
  return Reference(view);
}

}  // namespace scull_glue

// A shared handle: copies have the same elements.
class Tensor {
  using Reference = scull_glue::Reference;

 public:
  Tensor() = default;
  explicit Tensor(Reference reference)
      : shared_(std::make_shared<Reference>(std::move(reference))) {}
  // The old way to make one, whose dtype mutable_data may change later.
  explicit Tensor(const Place& place, const std::vector<int64_t>& shape = {})
      : Tensor(scull_glue::Allocate(shape, DataType::FLOAT32, place)) {}

  bool defined() const { return handle() != nullptr; }
  bool initialized() const { return defined(); }
  bool is_initialized() const { return defined(); }
  void reset() { *this = {}; }

  std::vector<int64_t> shape() const { return {get().dims, get().dims + get().rank}; }
  IntArray dims() const { return IntArray(get().dims, get().rank); }
  int64_t numel() const { return get().count; }
  int64_t size() const { return numel(); }
  DataType dtype() const { return static_cast<DataType>(get().dtype); }
  DataType type() const { return dtype(); }

  bool is_cpu() const { return defined() && std::strcmp(get().place, "cpu") == 0; }
  bool is_gpu() const { return defined() && !is_cpu(); }
  bool is_gpu_pinned() const { return false; }
  bool is_xpu() const { return false; }
  bool is_custom_device() const { return false; }
  Place place() const { return is_cpu() ? Place(CPUPlace()) : GPUPlace(get().device); }
#ifdef PADDLE_WITH_CUDA
  gpuStream_t stream() const { return cudaStreamLegacy; }  // see Turn
#endif

  const void* data() const { return get().data; }
  void* data() { return get().data; }
  template <typename T>
  const T* data() const {
    constexpr DataType kWanted = scull_glue::DataTypeOf<T>();
    static_assert(kWanted != DataType::UNDEFINED, "not an element type");
    if (dtype() != kWanted) scull_glue::Throw("a tensor of ", dtype(), " was read as ", kWanted);
    return static_cast<const T*>(data());
  }
  template <typename T>
  T* data() {
    return const_cast<T*>(std::as_const(*this).template data<T>());
  }

  template <typename T>
  T* mutable_data(const Place& where) {
    if (dtype() != scull_glue::DataTypeOf<T>() || where != place()) {
      reference() = scull_glue::Allocate(dims(), scull_glue::DataTypeOf<T>(), where);
    }
    return data<T>();
  }
  template <typename T>
  T* mutable_data() {
    return mutable_data<T>(place());
  }
  // The elements are kept unless there must be more of them.
  void reshape(const std::vector<int64_t>& shape) {
    const double count = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
    reference() = !defined() ? scull_glue::Allocate(shape, DataType::FLOAT32, {})
                  : count > static_cast<double>(numel())
                      ? scull_glue::Allocate(shape, dtype(), place())
                      : scull_glue::View(get(), 0, shape);
  }

  // Rows [begin, end), which share their elements with this tensor.
  Tensor slice(int64_t begin, int64_t end) const {
    std::vector<int64_t> part = shape();
    if (part.empty() || begin < 0 || begin > end || end > part[0]) {
      scull_glue::Throw("cannot take rows ", begin, " to ", end, " of ",
                        part.empty() ? 0 : part[0]);
    }
    const int64_t first = begin == 0 ? 0 : numel() / part[0] * begin;
    part[0] = end - begin;
    return Tensor(scull_glue::View(get(), first, part));
  }

  Tensor copy_to(const Place& where, bool /*blocking*/) const {
    const scull_glue::ScullsTurn turn;
    return Tensor(Reference(scull_glue::Checked(
        turn.call(), scull_glue::api->copy(turn.call(), scull_glue::KindOf(where), &get()))));
  }
  template <typename T>
  Tensor copy_to(const Place& where) const {
    return copy_to(where, true);
  }
  inline Tensor cast(DataType dtype) const;

  // Not for users.
  const scull_op_tensor* handle() const { return shared_ ? shared_->get() : nullptr; }
  const scull_op_tensor& get() const {
    if (!defined()) scull_glue::Throw("a tensor is not defined");
    return *handle();
  }

 private:
  Reference& reference() { return *(shared_ ? shared_ : shared_ = std::make_shared<Reference>()); }

  std::shared_ptr<Reference> shared_;  // so that all copies see what mutable_data or reshape does
};

}  // namespace paddle
