#include "framework/core/tensor.h"

#include <algorithm>

#include "framework/core/complex_types.h"
#include "framework/core/device_context.h"

namespace scull {
namespace {

DenseTensor EachWithAZero(const DenseTensor& reals) {
  DenseTensor pairs(reals.dtype(), {2 * reals.numel()});
  const size_t size = SizeOf(reals.dtype());
  const auto* source = static_cast<const char*>(reals.raw_data());
  auto* target = static_cast<char*>(pairs.mutable_data(CPUPlace(), pairs.dtype()));
  for (size_t at = 0; at < reals.bytes(); at += size) {
    target = std::fill_n(std::copy_n(source + at, size, target), size, 0);
  }
  return pairs;
}

}  // namespace

void* DenseTensor::mutable_data(const Place& place, DataType dtype) {
  return mutable_data(*DeviceContextPool::Instance().Get(place), dtype);
}

void* DenseTensor::mutable_data(const DeviceContext& context, DataType dtype) {
  SCULL_ENFORCE(numel_ >= 0, "cannot allocate a tensor of shape ", dims_);
  SCULL_ENFORCE(SizeOf(dtype) > 0, "cannot allocate a tensor that has no element type");
  dtype_ = dtype;
  if (!buffer_ || buffer_->place != context.place() || offset_ + bytes() > buffer_->size) {
    ResetBuffer();  // first, so that the old and new buffers never add up
    buffer_ = context.Allocate(bytes());
  }
  return static_cast<char*>(buffer_->data) + offset_;
}

void DenseTensor::ShareBufferWith(const DenseTensor& other, int64_t first) {
  other.raw_data();
  SCULL_ENFORCE(first >= 0 && numel_ >= 0 && first <= other.numel_ - numel_, "a view of shape ",
                dims_, " from element ", first, " does not fit in ", other);
  dtype_ = other.dtype_;
  ResetBuffer(other.buffer_, other.offset_ + first * SizeOf(dtype_));
}

void DenseTensor::FailOnType(DataType wanted) const {
  raw_data();
  Fail(StatusCode::kInvalidArgument, "expected a tensor of ",
       wanted == DataType::kUndefined ? "another element size" : ToString(wanted), ", got ", *this);
}

void DenseTensor::FailOnData() const {
  if (!buffer_) Fail(StatusCode::kFailedPrecondition, "the tensor holds no data");
  Fail(StatusCode::kFailedPrecondition, "the tensor was resized to ", *this, " but holds only ",
       buffer_->size - offset_, " bytes; call mutable_data after Resize");
}

std::string ToString(const DenseTensor& tensor) { return StrCat(tensor.dtype(), tensor.dims()); }

void CheckLoD(const DenseTensor& tensor) {
  const LoD& lod = tensor.lod();
  for (size_t level = lod.size(); level-- > 0;) {
    const std::vector<size_t>& offsets = lod[level];
    SCULL_ENFORCE(tensor.rank() > 0, "a 0-d tensor cannot have LoD");
    SCULL_ENFORCE(!offsets.empty() && offsets.front() == 0 && std::ranges::is_sorted(offsets),
                  "LoD offsets must start at 0 and never fall");
    const size_t size = level + 1 == lod.size() ? tensor.dims()[0] : lod[level + 1].size() - 1;
    SCULL_ENFORCE_EQ(offsets.back(), size, "last offset of LoD level ", level);
  }
}

DenseTensor CopyTo(const DenseTensor& tensor, const Place& place) {
  DeviceContextPool& pool = DeviceContextPool::Instance();
  DenseTensor copy;
  pool.Copy(tensor, place, &copy);
  pool.Get(place)->Wait();
  return copy;
}

DenseTensor detail::OnHost(const DenseTensor& tensor) {
  return tensor.place().is_cpu() ? tensor : CopyTo(tensor, CPUPlace());
}

DenseTensor TransDataType(const DenseTensor& tensor, DataType dtype) {
  const DenseTensor host = detail::OnHost(tensor);
  if (host.dtype() == dtype) return host;
  DenseTensor result(dtype, host.dims());
  result.set_lod(host.lod());
  if (IsComplex(dtype)) {
    const DataType part = PartTypeOf(dtype);
    Reinterpret(IsComplex(host.dtype()) ? TransDataType(PartsOf(host), part)
                                        : EachWithAZero(TransDataType(host, part)),
                &result);
    return result;
  }
  const void* source = host.raw_data();
  void* target = result.mutable_data(CPUPlace(), dtype);
  VisitDataType(host.dtype(), [&]<typename From>(From) {
    VisitDataType(dtype, [&]<typename To>(To) {
      const auto* first = static_cast<const From*>(source);
      std::transform(first, first + host.numel(), static_cast<To*>(target),
                     [](From value) { return ConvertElement<To>(value); });
    });
  });
  return result;
}

DenseTensor MakeTensor(DataType dtype, const DDim& dims, const void* elements, size_t count) {
  DenseTensor tensor(dtype, dims);
  SCULL_ENFORCE_EQ(count, tensor.numel(), "number of elements for shape ", dims);
  void* target = tensor.mutable_data(CPUPlace(), dtype);
  std::copy_n(static_cast<const char*>(elements), tensor.bytes(), static_cast<char*>(target));
  return tensor;
}

}  // namespace scull
