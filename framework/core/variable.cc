#include "framework/core/variable.h"

#include "framework/os/type_name.h"

namespace scull {
namespace {

std::string NameOf(const std::type_info& type) {
  if (type == typeid(void)) return "nothing";
  if (type == typeid(DenseTensor)) return "a tensor";
  if (type == typeid(TensorArray)) return "a tensor array";
  if (type == typeid(std::string)) return "a string";
  return ReadableName(type);
}

}  // namespace

void Variable::FailOnType(const std::type_info& wanted) const {
  Fail(StatusCode::kInvalidArgument, "the variable holds ", NameOf(*type_), ", not ",
       NameOf(wanted));
}

std::string ToString(const Variable& variable) {
  if (!variable.IsType<DenseTensor>()) return NameOf(*variable.type_);
  const auto& tensor = variable.Get<DenseTensor>();
  return tensor.dtype() == DataType::kUndefined ? "nothing" : ToString(tensor);
}

}  // namespace scull
