#pragma once

// What a declaration tells the passes, beyond the schema. OpBuilder documents each trait.

#include <map>
#include <memory>
#include <set>

#include "framework/registry/value_type.h"

namespace scull::detail {

// One of the ways to say an output's dtype or rank. The first that is set counts.
template <typename Value, Value kUnknown>
struct OutputRule {
  Value (*function)(const TypeContext&) = nullptr;
  const char* source = nullptr;  // an input or attribute
  Value value = kUnknown;        // with a source, what to add to its rank
};

struct OutputTraits {
  OutputRule<DataType, DataType::kUndefined> dtype;
  OutputRule<int, ValueType::kUnknownRank> rank;
};

// A trait that an op has, lacks, or has with some attributes.
struct Trait {
  bool operator()(const OpDesc& op) const { return is_declared && (!when || when(op)); }

  bool is_declared = false;
  bool (*when)(const OpDesc&) = nullptr;
};

// The rules of an op that came through the plug-in table, which need more than a function pointer.
struct ForeignRules {
  virtual ~ForeignRules() = default;
  virtual DataType OutputType(size_t output, const TypeContext& context) const = 0;
};

// It is apart from OpSchema because programs that were compiled earlier hold one of those by value.
struct OpTraits {
  std::map<std::string, OutputTraits, std::less<>> outputs;
  bool is_built_in = false;
  Trait elementwise, layout_agnostic, commutative, stepwise, inexact;
  std::string axis_attr, layout_attr;

  // For private ops.
  std::vector<std::string> overwritable;  // input slots
  bool may_return_view = false;

  // For ops of the plug-in table.
  std::shared_ptr<const ForeignRules> foreign;
  std::set<std::string> written_inputs;         // slots whose elements the kernel may change
  std::map<std::string, std::string> in_place;  // the written input that an output is
};

}  // namespace scull::detail

namespace scull {

using detail::OpTraits;

// The dtype of an empty array, which has any other in common with it.
inline constexpr auto kNoElements = static_cast<DataType>(-2);

// The undeclared output slot in which a lowered op gives an input that it has written to.
inline std::string AfterWriting(const std::string& input) { return input + "@WRITTEN"; }

// As DefaultKernelType: that of `source` if it is given, or else that of the first input.
DataType TypeFrom(const OpSchema& schema, std::string_view source, const TypeContext& context);

// What is certain about a value that is one of these two.
ValueType Common(ValueType a, ValueType b);

// The type of the variables in one output slot.
ValueType InferType(const OpSchema& schema, const OpTraits& traits, const SlotSpec& output,
                    const TypeContext& context);

}  // namespace scull
