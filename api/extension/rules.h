#pragma once

// An op that a plug-in has declared through the table, and the calls of its two rules.

#include "api/extension/call.h"
#include "framework/registry/op_table.h"

namespace scull::plugins {

// What the registry's schema has no room for.
struct Rules final : detail::ForeignRules {
  DataType OutputType(size_t output, const TypeContext& context) const override;

  Callback dtype_rule;
  Callback shape_rule;
};

// Makes `info` that of an op with these rules.
void Install(std::shared_ptr<const Rules> rules, OpInfo& info);
const OpInfo& InfoOf(const ExecutionContext& context);

// For each output slot, what the declaration says of it, given the inputs that it now has.
std::vector<ValueType> PromisedTypes(const ExecutionContext& context);

class DtypeRuleCall final : public Call {
 public:
  DtypeRuleCall(const OpSchema& schema, const TypeContext& context);

  void SetOutputDtype(int slot, int32_t dtype);
  const std::vector<DataType>& dtypes() const { return dtypes_; }

 private:
  Handle::Reference MakeInput(int slot, int index) override;

  const TypeContext& context_;
  std::vector<DataType> dtypes_;
};

class ShapeRuleCall final : public Call {
 public:
  explicit ShapeRuleCall(InferShapeContext& context);

  void SetOutputShape(int slot, int index, const DDim& dims);
  void Finish(const std::vector<ValueType>& types);

 private:
  Handle::Reference MakeInput(int slot, int index) override;

  InferShapeContext& context_;
  std::vector<DDim> shapes_;
};

}  // namespace scull::plugins
