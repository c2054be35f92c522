#include "framework/registry/tensor_attr.h"

#include <algorithm>

#include "framework/core/complex_types.h"

namespace scull {

TensorAttr::TensorAttr(const AttrSpec& spec, std::vector<const Variable*> sources)
    : spec_(&spec),
      sources_(std::move(sources)),
      value_(spec.type, std::vector<Scalar>(IsList(spec.type) ? 0 : 1)) {}

bool TensorAttr::Read() try {
  fresh_.clear();
  for (const Variable* source : sources_) {
    const auto& tensor = source->Get<DenseTensor>();
    SCULL_ENFORCE(sources_.size() == 1 || tensor.numel() == 1,
                  "each tensor of a list must hold one number, and one is ", tensor);
    if (tensor.place().is_cpu()) {
      Append(tensor);
    } else {
      Append(CopyTo(tensor, CPUPlace()));
    }
  }
  if (is_current_ && fresh_ == last_) return false;
  is_current_ = false;
  // Only a Scalar holds an imaginary part. An op that asks for a real number then gets an error.
  const bool is_real = std::ranges::all_of(fresh_, [](Scalar n) { return n.imaginary == 0; });
  const AttrType scalars = IsList(spec_->type) ? AttrType::kScalars : AttrType::kScalar;
  if (const AttrType type = is_real ? spec_->type : scalars; type != value_.type()) {
    value_ = Attribute(type, fresh_);
  }
  value_.Assign(fresh_);
  spec_->RunChecks(value_);
  last_ = fresh_;
  is_current_ = true;
  return true;
} catch (...) {
  RethrowWithContext(StrCat("attribute '", spec_->name, "', given as a tensor: "));
}

void TensorAttr::Append(const DenseTensor& tensor) {
  if (IsComplex(tensor.dtype())) {
    const size_t first = fresh_.size(), count = tensor.numel();
    Append(PartsOf(tensor));
    for (size_t i = 0; i < count; ++i) {
      Scalar number = fresh_[first + 2 * i];
      number.imaginary = fresh_[first + 2 * i + 1].real;
      if (number.imaginary != 0) number.kind = Scalar::Kind::kComplex;
      fresh_[first + i] = number;
    }
    return fresh_.resize(first + count);
  }
  const void* elements = tensor.raw_data();
  VisitDataType(tensor.dtype(), [&]<typename T>(T) {
    using Number = std::conditional_t<std::is_class_v<T>, float, T>;
    for (const T element : std::span(static_cast<const T*>(elements), tensor.numel())) {
      fresh_.emplace_back(ConvertElement<Number>(element));
    }
  });
}

}  // namespace scull
