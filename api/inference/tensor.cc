#include <algorithm>
#include <bit>

#include "api/inference/session.h"

namespace phi::dtype {

float16::float16(float value) : x(std::bit_cast<uint16_t>(scull::float16(value))) {}
float16::operator float() const { return static_cast<float>(std::bit_cast<scull::float16>(x)); }
bfloat16::bfloat16(float value) : x(std::bit_cast<uint16_t>(scull::bfloat16(value))) {}
bfloat16::operator float() const { return static_cast<float>(std::bit_cast<scull::bfloat16>(x)); }

}  // namespace phi::dtype

namespace paddle_infer {
namespace {

using scull::DenseTensor;
using scull_detail::ToScull;

scull::DDim ToDims(const std::vector<int>& shape) {
  return scull::make_ddim(std::vector<int64_t>(shape.begin(), shape.end()));
}

int ToInt(int64_t size) {
  SCULL_ENFORCE(std::in_range<int>(size), "a size of ", size, " does not fit this API's int");
  return static_cast<int>(size);
}

void CheckHolds(const DenseTensor& tensor, DataType type, const std::string& name) {
  SCULL_ENFORCE(tensor.initialized(), "'", name, "' holds no data yet");
  SCULL_ENFORCE(tensor.dtype() == ToScull(type), "'", name, "' holds ", tensor.dtype(),
                " and cannot be read as ", ToScull(type));
}

}  // namespace

void Tensor::Reshape(const std::vector<int>& shape) {
  session_->Write(port_).Resize(ToDims(shape));
}

void Tensor::CopyIn(const void* source, DataType type) {
  DenseTensor& tensor = session_->Write(port_);
  SCULL_ENFORCE(source || tensor.numel() <= 0, "cannot copy '", name(), "' from a null pointer");
  if (tensor.initialized() && !tensor.buffer()->owner) tensor.ResetBuffer();  // it was only lent
  auto* elements = static_cast<char*>(Allocate(type, PlaceType::kCPU));
  std::copy_n(static_cast<const char*>(source), tensor.bytes(), elements);
}

void* Tensor::Allocate(DataType type, PlaceType place) {
  if (!port_.is_input) {
    SCULL_ENFORCE(place == this->place(), "output '", name(), "' is not on that place");
    return Elements(type, nullptr, nullptr);
  }
  DenseTensor& tensor = session_->Write(port_);
  SCULL_ENFORCE(tensor.numel() >= 0, "call Reshape with the sizes of '", name(),
                "' before putting data in it");
  return tensor.mutable_data(session_->PlaceOf(place), ToScull(type));
}

void Tensor::Borrow(const void* data, DataType type, const std::vector<int>& shape,
                    PlaceType place) {
  DenseTensor memory(ToScull(type), ToDims(shape));
  SCULL_ENFORCE(memory.numel() >= 0, "cannot share memory of shape ", memory.dims());
  SCULL_ENFORCE(data || memory.numel() == 0, "cannot share a null pointer");
  memory.ResetBuffer(std::make_shared<scull::Buffer>(
      scull::Buffer{const_cast<void*>(data), memory.bytes(), session_->PlaceOf(place), nullptr}));
  if (port_.is_input) {
    session_->Write(port_) = std::move(memory);
  } else {
    session_->LendForOutput(port_, std::move(memory));
  }
}

void Tensor::CopyOut(void* target, DataType type) const {
  const DenseTensor& tensor = session_->Read(port_);
  CheckHolds(tensor, type, name());
  SCULL_ENFORCE(target || tensor.numel() == 0, "cannot copy '", name(), "' to a null pointer");
  const DenseTensor host = scull::detail::OnHost(tensor);
  if (target == host.raw_data()) return;  // the output was shared with this very memory
  std::copy_n(static_cast<const char*>(host.raw_data()), host.bytes(), static_cast<char*>(target));
}

void* Tensor::Elements(DataType type, PlaceType* place, int* size) const {
  const DenseTensor& tensor = session_->Read(port_);
  CheckHolds(tensor, type, name());
  if (place) *place = this->place();
  if (size) *size = ToInt(tensor.numel());
  return const_cast<void*>(tensor.raw_data());
}

std::vector<int> Tensor::shape() const {
  const DenseTensor& tensor = session_->Read(port_);
  if (port_.is_input ? tensor.dims() == scull::DDim{-1} : !tensor.initialized()) return {0};
  std::vector<int> shape;
  for (const int64_t size : tensor.dims()) shape.push_back(ToInt(size));
  return shape;
}

DataType Tensor::type() const { return scull_detail::FromScull(session_->TypeOf(port_)); }

PlaceType Tensor::place() const {
  return session_->Read(port_).place().is_cpu() ? PlaceType::kCPU : PlaceType::kGPU;
}

void Tensor::SetLoD(const scull::LoD& lod) { session_->Write(port_).set_lod(lod); }

scull::LoD Tensor::lod() const { return session_->Read(port_).lod(); }

}  // namespace paddle_infer
