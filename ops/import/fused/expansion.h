#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "framework/core/names.h"
#include "framework/registry/op_builder.h"
#include "ops/import/block_writer.h"

namespace scull {

// The name of a variable. It is empty for an optional input that is not given.
using Operand = std::string;

// A size or position that is known now, or is the one int32 of a variable. Recipes take sizes from
// the tensors, not from their declarations, and the passes fold those of weights.
struct Extent {
  Extent(int number) : known(number) {}
  Extent(Operand variable) : computed(std::move(variable)) {}

  int known = 0;
  Operand computed;
};

// What a recipe uses to write the ordinary ops that one fused op stands for.
class Expansion {
 public:
  using Recipe = void (*)(Expansion&);

  static bool Register(const char* type, Recipe recipe);  // see SCULL_LOWERED_OP

  // `read` has the variables that any op of the program reads.
  Expansion(BlockWriter& out, const OpDesc& op, const NameSet& read);

  const OpDesc& op() const { return op_; }
  template <typename T>
  T Attr(std::string_view name) const {
    return op_.Attr<T>(name);
  }
  bool Has(std::string_view input) const { return !op_.Inputs(input).empty(); }
  bool IsRead(std::string_view output) const;
  const VarDesc& Declared(std::string_view input) const;

  // Half precision becomes float32 on the way in, and is rounded to once, on the way out.
  Operand In(std::string_view slot, size_t index = 0);
  std::vector<Operand> AllIn(std::string_view slot);
  void Out(std::string_view slot, const Operand& value);
  void Store(const std::string& variable, const Operand& value);
  void StoreAsIs(const std::string& variable, const Operand& value);
  // Ends the run with this message unless every element is true.
  void Require(const Operand& condition, const std::string& otherwise);
  DataType dtype() const { return dtype_; }  // of the op's results, as far as is declared

  // Any op, on one variable in each slot. Returns its `output`.
  Operand Apply(const char* type, std::initializer_list<std::pair<const char*, Operand>> inputs,
                AttributeMap attrs = {}, const char* output = "Out");
  Operand Apply(OpDesc op, const std::string& output = "Out");
  std::vector<Operand> ApplyForMany(OpDesc op, std::initializer_list<const char*> outputs);
  Operand Unary(const char* type, const Operand& x);
  Operand Unary(const char* type, const Operand& x, const char* attr, const Attribute& value);
  Operand Binary(const char* type, const Operand& x, const Operand& y);

  Operand Constant(double value, DataType dtype);  // of shape [1]
  Operand Cast(const Operand& x, DataType dtype);
  Operand SizeOf(const Operand& x, int axis);
  Operand AsTensor(const Extent& extent);
  Operand Range(const Extent& end);
  Operand Reshape(const Operand& x,
                  std::initializer_list<Extent> shape);  // 0 and -1 as in reshape2
  Operand Flatten(const Operand& x, int first_axis, int last_axis);
  Operand Transpose(const Operand& x, const IntList& axes);
  Operand Slice(const Operand& x, int axis, const Extent& start, const Extent& end);
  Operand Pick(const Operand& x, int index);  // x[index]
  std::vector<Operand> Split(const Operand& x, int axis, int count, const IntList& sections = {});
  Operand Concat(std::vector<Operand> parts, int axis);
  Operand Where(const Operand& condition, const Operand& x, const Operand& y);
  Operand FullLike(const Operand& x, float value);

  // These three write nothing if there is nothing to do.
  Operand Add(const Operand& x, const Operand& y);
  Operand Scale(const Operand& x, float factor);
  Operand Dropout(const Operand& x, const char* rate_attr, const char* mode_attr);

  Operand Linear(const Operand& x, const Operand& weight, const Operand& bias,
                 bool transposed = false);
  Operand LayerNorm(const Operand& x, const Operand& scale, const Operand& bias, float epsilon,
                    int first_axis = -1);
  Operand RmsNorm(const Operand& x, const Operand& scale, const Operand& bias, float epsilon);
  // By the names that the fused layers use. The gated ones halve the last axis.
  Operand Activate(const Operand& x, std::string_view name);

 private:
  const VarDesc& DeclarationOf(const std::string& variable) const;

  BlockWriter& out_;
  const OpDesc& op_;
  const NameSet& read_;
  DataType dtype_ = DataType::kUndefined;
};

}  // namespace scull

// Declares an op, as SCULL_PURE_OP does, that has a recipe in place of a shape rule and kernels.
#define SCULL_LOWERED_OP(type, recipe, doc)                        \
  SCULL_AT_START_UP = ::scull::Expansion::Register(#type, recipe); \
  SCULL_PURE_OP(type, doc)
