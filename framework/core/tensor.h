#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "framework/core/buffer.h"
#include "framework/core/data_type.h"
#include "framework/core/ddim.h"

namespace scull {

class DeviceContext;

// Level of detail: per level, the running offsets that cut the first axis into sequences.
using LoD = std::vector<std::vector<size_t>>;

// A shape and a dtype over a buffer of row-major elements. Copies share the buffer.
class SCULL_API DenseTensor {
 public:
  DenseTensor() = default;
  DenseTensor(DataType dtype, const DDim& dims) : dtype_(dtype) { Resize(dims); }  // no data yet

  const DDim& dims() const { return dims_; }
  int rank() const { return dims_.size(); }
  int64_t numel() const { return numel_; }  // -1 while a size is unknown
  DataType dtype() const { return dtype_; }
  size_t bytes() const { return numel_ < 0 ? 0 : static_cast<size_t>(numel_) * SizeOf(dtype_); }
  Place place() const { return buffer_ ? buffer_->place : Place(); }
  bool initialized() const { return buffer_ != nullptr; }
  const LoD& lod() const { return lod_; }

  // These change the description only. `mutable_data` then makes the buffer fit.
  DenseTensor& Resize(const DDim& dims) {
    if (dims != dims_) {
      numel_ = dims.Product();
      dims_ = dims;
    }
    return *this;
  }
  void set_dtype(DataType dtype) { dtype_ = dtype; }
  void set_lod(LoD lod) { lod_ = std::move(lod); }

  // The elements, on place(). Throws unless all of them are there and are T's.
  template <typename T>
  const T* data() const {
    if (!detail::Represents<T>(dtype_)) FailOnType(kDataTypeOf<T>);
    return static_cast<const T*>(raw_data());
  }
  template <typename T>
  T* data() {
    return const_cast<T*>(std::as_const(*this).data<T>());
  }
  const void* raw_data() const {
    if (!buffer_ || numel_ < 0 || offset_ + bytes() > buffer_->size) FailOnData();
    return static_cast<const char*>(buffer_->data) + offset_;
  }

  // Makes room for the elements. The buffer stays if it is on that place and large enough.
  template <typename T>
  T* mutable_data(const Place& place = CPUPlace()) {
    if constexpr (!kIsBits<T>) dtype_ = kDataTypeOf<T>;
    mutable_data(place, dtype_);
    return data<T>();
  }
  template <typename T>
  T* mutable_data(const DDim& dims, const Place& place = CPUPlace()) {
    return Resize(dims).mutable_data<T>(place);
  }
  void* mutable_data(const Place& place, DataType dtype);
  void* mutable_data(const DeviceContext& context, DataType dtype);

  // Becomes a second name for `other`: same buffer, shape, dtype and LoD.
  DenseTensor& ShareDataWith(const DenseTensor& other) { return *this = other; }
  // Keeps its own shape and LoD, and views the elements of `other` from `first` on.
  void ShareBufferWith(const DenseTensor& other, int64_t first = 0);
  // Keeps its description and takes its elements from `offset` bytes into `buffer`.
  void ResetBuffer(std::shared_ptr<Buffer> buffer = nullptr, size_t offset = 0) {
    buffer_ = std::move(buffer);
    offset_ = offset;
  }
  const std::shared_ptr<Buffer>& buffer() const { return buffer_; }

 private:
  [[noreturn]] void FailOnType(DataType wanted) const;
  [[noreturn]] void FailOnData() const;

  std::shared_ptr<Buffer> buffer_;
  size_t offset_ = 0;
  int64_t numel_ = 1;
  DataType dtype_ = DataType::kUndefined;
  LoD lod_;
  DDim dims_;
};

using LoDTensor = DenseTensor;
using TensorArray = std::vector<DenseTensor>;
using NamedTensors = std::map<std::string, DenseTensor, std::less<>>;

// Some rows of a table that is `height` rows tall.
class SelectedRows {
 public:
  const std::vector<int64_t>& rows() const { return rows_; }
  void set_rows(std::vector<int64_t> rows) { rows_ = std::move(rows); }
  int64_t height() const { return height_; }
  void set_height(int64_t height) { height_ = height; }
  const DenseTensor& value() const { return value_; }
  DenseTensor* mutable_value() { return &value_; }

 private:
  std::vector<int64_t> rows_;
  int64_t height_ = 0;
  DenseTensor value_;
};

SCULL_API std::string ToString(const DenseTensor& tensor);  // "float32[1, 3]"

// Throws unless each level starts at 0, never falls, and ends at the size of what it cuts.
SCULL_API void CheckLoD(const DenseTensor& tensor);

// A copy with a buffer of its own on `place`, complete on return.
SCULL_API DenseTensor CopyTo(const DenseTensor& tensor, const Place& place);

// The same values as another dtype, on the CPU.
SCULL_API DenseTensor TransDataType(const DenseTensor& tensor, DataType dtype);

// A CPU tensor holding a copy of `count` elements.
SCULL_API DenseTensor MakeTensor(DataType dtype, const DDim& dims, const void* elements,
                                 size_t count);

template <typename T>
DenseTensor MakeTensor(const DDim& dims, std::initializer_list<T> elements) {
  return MakeTensor(kDataTypeOf<T>, dims, elements.begin(), elements.size());
}

template <typename T>
DenseTensor MakeTensor(const DDim& dims, const std::vector<T>& elements) {
  return MakeTensor(kDataTypeOf<T>, dims, elements.data(), elements.size());
}

namespace detail {

// The tensor itself if it is on the CPU, or else a copy there.
SCULL_API DenseTensor OnHost(const DenseTensor& tensor);

}  // namespace detail

template <typename T>
std::vector<T> ToVector(const DenseTensor& tensor) {
  const DenseTensor host = detail::OnHost(tensor);
  return std::vector<T>(host.data<T>(), host.data<T>() + host.numel());
}

}  // namespace scull
