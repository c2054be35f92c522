#include "framework/core/share_value.h"

namespace scull {
namespace {

template <typename Value>
bool ShareIf(const Variable& from, Variable& to) {
  if (!from.IsType<Value>()) return false;
  if (!to.IsType<Value>()) to.Clear();
  *to.GetMutable<Value>() = from.Get<Value>();
  return true;
}

}  // namespace

bool ShareValue(const Variable& from, Variable& to) {
  return ShareIf<DenseTensor>(from, to) || ShareIf<TensorArray>(from, to) ||
         ShareIf<SelectedRows>(from, to);
}

}  // namespace scull
