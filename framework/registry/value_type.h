#pragma once

#include <string_view>

#include "framework/core/function_ref.h"
#include "framework/registry/schema.h"

namespace scull {

// What is certain about a value before any input has been seen.
struct ValueType {
  static constexpr int kUnknownRank = -1;

  bool operator==(const ValueType&) const = default;

  DataType dtype = DataType::kUndefined;  // if it is unknown
  int rank = kUnknownRank;
};

// What the rules for an output's dtype and rank work with. They run when a model is loaded, so they
// see no sizes, and must answer "unknown" when in doubt.
class SCULL_API TypeContext {
 public:
  using Lookup = FunctionRef<ValueType(const std::string&)>;
  TypeContext(const OpSchema& schema, const OpDesc& op, Lookup lookup)
      : schema_(schema), op_(op), lookup_(lookup) {}

  const OpDesc& op() const { return op_; }
  // Unknown if the slot is unused.
  ValueType Input(std::string_view slot, size_t index = 0) const;
  // Null if the attribute comes from a tensor.
  const Attribute* FixedAttr(std::string_view name) const;
  // Of a list attribute, or kUnknownRank.
  int LengthOf(std::string_view attr) const;

 private:
  const OpSchema& schema_;
  const OpDesc& op_;
  Lookup lookup_;
};

}  // namespace scull
