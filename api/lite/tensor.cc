#include <algorithm>

#include "api/lite/tensor_state.h"
#include "framework/core/device_context.h"

namespace paddle::lite_api {
namespace {

using scull::DataType;
using scull::DenseTensor;

struct TypePair {
  PrecisionType precision;
  DataType dtype;
};

constexpr TypePair kTypes[] = {
    {PrecisionType::kFloat, DataType::kFloat32}, {PrecisionType::kFP64, DataType::kFloat64},
    {PrecisionType::kFP16, DataType::kFloat16},  {PrecisionType::kInt8, DataType::kInt8},
    {PrecisionType::kUInt8, DataType::kUInt8},   {PrecisionType::kInt16, DataType::kInt16},
    {PrecisionType::kInt32, DataType::kInt32},   {PrecisionType::kInt64, DataType::kInt64},
    {PrecisionType::kBool, DataType::kBool}};

DataType ToDataType(PrecisionType precision) {
  const auto* found = std::ranges::find(kTypes, precision, &TypePair::precision);
  SCULL_ENFORCE(found != std::end(kTypes), "precision ", static_cast<int>(precision),
                " is not an element type");
  return found->dtype;
}

scull::Place ToPlace(TargetType target, Tensor::State& state) {
  if (target == TargetType::kCUDA) return scull::CUDAPlace(state.cuda_device);
  SCULL_ENFORCE(
      target == TargetType::kHost || target == TargetType::kX86 || target == TargetType::kARM,
      "a tensor's target must be kHost, kX86, kARM or kCUDA, not number ",
      static_cast<int>(target));
  state.host_target = target;
  return scull::CPUPlace();
}

scull::DeviceContext& ContextOf(const DenseTensor& tensor) {
  return *scull::DeviceContextPool::Instance().Get(tensor.place());
}

}  // namespace

size_t PrecisionTypeLength(PrecisionType precision) {
  const auto* found = std::ranges::find(kTypes, precision, &TypePair::precision);
  return found == std::end(kTypes) ? 0 : SizeOf(found->dtype);
}

void Tensor::Resize(const shape_t& shape) {
  SCULL_ENFORCE(std::ranges::all_of(shape, [](int64_t size) { return size >= 0; }),
                "cannot resize a tensor to ", shape);
  state_->tensor->Resize(scull::make_ddim(shape));
}

const void* Tensor::Elements(PrecisionType precision) const {
  const DenseTensor& tensor = *state_->tensor;
  const void* elements = tensor.raw_data();
  SCULL_ENFORCE(precision == PrecisionType::kAny || ToDataType(precision) == tensor.dtype(),
                "the tensor holds ", tensor.dtype(), " and cannot be read as ",
                ToDataType(precision));
  return elements;
}

void* Tensor::Allocate(PrecisionType precision, TargetType target) const {
  DenseTensor& tensor = *state_->tensor;
  SCULL_ENFORCE(tensor.numel() >= 0, "call Resize before putting data in a tensor");
  const scull::Place place = ToPlace(target, *state_);
  const DataType dtype = ToDataType(precision);
  // The same elements stay the same wherever they are asked for.
  const bool must_move = tensor.initialized() && tensor.place() != place &&
                         tensor.dtype() == dtype && tensor.bytes() <= tensor.buffer()->size;
  if (must_move) tensor = CopyTo(tensor, place);
  void* elements = tensor.mutable_data(place, dtype);
  ContextOf(tensor).Wait();  // the caller will use the pointer outside our queue
  return elements;
}

void Tensor::CopyIn(const void* source, PrecisionType precision, TargetType target) {
  DenseTensor& tensor = *state_->tensor;
  SCULL_ENFORCE(source != nullptr || tensor.numel() <= 0, "cannot copy from a null pointer");
  if (tensor.initialized() && !tensor.buffer()->owner) tensor.ResetBuffer();  // it was only lent
  void* elements = Allocate(precision, target);
  ContextOf(tensor).CopyFromHost(elements, source, tensor.bytes());
  ContextOf(tensor).Wait();
}

void Tensor::CopyOut(void* target, PrecisionType precision) const {
  const DenseTensor& tensor = *state_->tensor;
  const void* elements = Elements(precision);
  SCULL_ENFORCE(target != nullptr || tensor.numel() == 0, "cannot copy to a null pointer");
  ContextOf(tensor).CopyToHost(target, elements, tensor.bytes());
}

void Tensor::ShareExternalMemory(void* data, size_t bytes, TargetType target) {
  SCULL_ENFORCE(data != nullptr || bytes == 0, "cannot share a null pointer");
  state_->tensor->ResetBuffer(std::make_shared<scull::Buffer>(
      scull::Buffer{data, bytes, ToPlace(target, *state_), nullptr}));
}

void* Tensor::mutable_metal_data(void*) const {
  scull::Fail(scull::StatusCode::kUnavailable, "cannot use Metal: Scull does not drive it");
}

shape_t Tensor::shape() const {
  return state_->tensor->numel() < 0 ? shape_t() : vectorize(state_->tensor->dims());
}

TargetType Tensor::target() const {
  SCULL_ENFORCE(IsInitialized(), "the tensor has no target until it holds data");
  return state_->tensor->place().is_cpu() ? state_->host_target : TargetType::kCUDA;
}

PrecisionType Tensor::precision() const {
  const DataType dtype = state_->tensor->dtype();
  const auto* found = std::ranges::find(kTypes, dtype, &TypePair::dtype);
  SCULL_ENFORCE(found != std::end(kTypes), "the tensor's element type, ", dtype,
                ", has no PrecisionType");
  return found->precision;
}

void Tensor::SetPrecision(PrecisionType precision) {
  state_->tensor->set_dtype(ToDataType(precision));
}

lod_t Tensor::lod() const {
  lod_t lod;
  for (const auto& level : state_->tensor->lod()) lod.emplace_back(level.begin(), level.end());
  return lod;
}

void Tensor::SetLoD(const lod_t& lod) {
  scull::LoD levels;
  for (const auto& level : lod) levels.emplace_back(level.begin(), level.end());
  state_->tensor->set_lod(std::move(levels));
}

bool Tensor::IsInitialized() const { return state_->tensor->initialized(); }

}  // namespace paddle::lite_api
