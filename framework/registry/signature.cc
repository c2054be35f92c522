#include "framework/registry/signature.h"

#include <algorithm>

namespace scull {
namespace {

using detail::Parameter;
using Role = Parameter::Role;
using Count = Parameter::Count;

std::vector<Parameter> WithRole(std::span<const Parameter> parameters, Role role) {
  std::vector<Parameter> chosen;
  for (const Parameter& parameter : parameters) {
    if (parameter.role == role) chosen.push_back(parameter);
  }
  return chosen;
}

// Widths may differ between a declaration and a kernel, but nothing else.
AttrType Widest(AttrType type) {
  using enum AttrType;
  switch (type) {
    case kInt:
      return kLong;
    case kInts:
      return kLongs;
    case kFloat:
    case kScalar:
      return kDouble;
    case kFloats:
      return kDoubles;
    default:
      return type;
  }
}

std::string CountMismatch(size_t taken, size_t declared, const char* what) {
  return StrCat("it takes ", taken, " ", what, "s and the op declares ", declared);
}

std::string SlotMismatch(const std::vector<SlotSpec>& slots, const std::vector<Parameter>& taken,
                         const char* side) {
  if (taken.size() != slots.size()) return CountMismatch(taken.size(), slots.size(), side);
  for (size_t i = 0; i < slots.size(); ++i) {
    const SlotSpec& slot = slots[i];
    const bool may_be_null = slot.dispensable && taken[i].role == Role::kInput;
    const Count count = slot.duplicable ? Count::kList
                        : may_be_null   ? Count::kOptional
                                        : Count::kOne;
    // A list can stand for any count, and is the only way to take optional variables.
    if (taken[i].count != count && !(taken[i].is_variable && taken[i].count == Count::kList)) {
      return StrCat(side, " '", slot.name, "' is declared as ",
                    count == Count::kList       ? "a list"
                    : count == Count::kOptional ? "optional, so take a const DenseTensor*"
                                                : "exactly one variable");
    }
  }
  return {};
}

std::string AttrMismatch(const OpSchema& schema, std::span<const Parameter> parameters) {
  const std::vector<Parameter> taken = WithRole(parameters, Role::kAttribute);
  if (taken.empty() && !WithRole(parameters, Role::kSpec).empty()) return {};
  const auto declared =
      static_cast<size_t>(std::ranges::count(schema.attrs, false, &AttrSpec::for_rule));
  if (taken.size() != declared) return CountMismatch(taken.size(), declared, "attribute");
  for (size_t i = 0; i < declared; ++i) {
    const AttrSpec& attr = schema.attrs[i];
    if (Widest(taken[i].attr_type) == Widest(attr.type)) continue;
    return StrCat("attribute '", attr.name, "' is declared as ", attr.type, " and taken as ",
                  taken[i].attr_type);
  }
  return {};
}

}  // namespace

std::string SignatureMismatch(const OpSchema& schema, const detail::KernelEntry& kernel) {
  if (kernel.parameters.empty()) return {};
  const std::span<const Parameter> parameters = kernel.parameters;
  if (!std::ranges::is_sorted(parameters, {}, &Parameter::role)) {
    return "its parameters must be the inputs, then the attributes, then the outputs";
  }
  for (const std::string& mismatch :
       {SlotMismatch(schema.inputs, WithRole(parameters, Role::kInput), "input"),
        AttrMismatch(schema, parameters),
        SlotMismatch(schema.outputs, WithRole(parameters, Role::kOutput), "output")}) {
    if (!mismatch.empty()) return mismatch;
  }
  return {};
}

}  // namespace scull
