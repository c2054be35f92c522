#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "framework/core/device_context.h"
#include "framework/core/variable.h"
#include "framework/registry/attribute.h"

namespace scull {

class BoundOp;
class OperatorBase;
class Scope;
struct FilePermissions;
struct Limits;

using VariableList = std::span<Variable* const>;

namespace detail {

class RandomSource;

// The tensors of a slot that takes several: a view, so passing it builds nothing.
template <typename Tensor>
class TensorRange {
 public:
  struct Iterator {
    Tensor& operator*() const { return TensorRange({position, 1})[0]; }
    void operator++() { ++position; }
    bool operator==(const Iterator&) const = default;
    Variable* const* position;
  };

  TensorRange() = default;
  explicit TensorRange(VariableList variables) : variables_(variables) {}

  size_t size() const { return variables_.size(); }
  bool empty() const { return variables_.empty(); }
  Tensor& operator[](size_t i) const {
    if constexpr (std::is_const_v<Tensor>) {
      return variables_[i]->template Get<DenseTensor>();
    } else {
      return *variables_[i]->template GetMutable<DenseTensor>();
    }
  }
  Iterator begin() const { return {variables_.data()}; }
  Iterator end() const { return {variables_.data() + size()}; }

 private:
  VariableList variables_;
};

}  // namespace detail

using InputList = detail::TensorRange<const DenseTensor>;
using OutputList = detail::TensorRange<DenseTensor>;

// One op's view of its arguments, by slot and attribute name. An attribute that the program gave as
// a tensor reads like any other.
class SCULL_API ExecutionContext {
 public:
  explicit ExecutionContext(BoundOp& bound) : bound_(bound) {}

  const OperatorBase& op() const;
  const Scope& scope() const;
  const Place& GetPlace() const;
  template <typename Context = DeviceContext>
  const Context& device_context() const {
    return static_cast<const Context&>(device());
  }

  bool HasInput(std::string_view slot) const { return !InputVars(slot).empty(); }
  bool HasOutput(std::string_view slot) const;
  // Whether the input keeps its value from run to run, so that Prepare may pack it.
  bool IsConstant(std::string_view slot) const;

  // Null if the slot is unused.
  template <typename T>
  const T* Input(std::string_view slot) const {
    const VariableList variables = InputVars(slot);
    return variables.empty() ? nullptr : &variables[0]->Get<T>();
  }
  template <typename T>
  T* Output(std::string_view slot) const {
    return HasOutput(slot) ? OutputVars(slot)[0]->GetMutable<T>() : nullptr;
  }
  // These throw if the slot is unused.
  const DenseTensor& InputTensor(std::string_view slot) const;
  const DDim& GetInputDim(std::string_view slot) const { return InputTensor(slot).dims(); }

  InputList Inputs(std::string_view slot) const { return InputList(InputVars(slot)); }
  OutputList Outputs(std::string_view slot) const { return OutputList(OutputVars(slot)); }
  VariableList InputVars(std::string_view slot) const;
  VariableList OutputVars(std::string_view slot) const;

  const Attribute& GetAttr(std::string_view name) const;
  template <typename T>
  T Attr(std::string_view name) const {
    return GetAttr(name).As<T>();
  }

  const FilePermissions& file_permissions() const;
  const Limits& limits() const;
  // Not for users: the state of the predictor's random numbers.
  detail::RandomSource& random_source() const;
  void RunBlock(BlockIndex block) const;

  // The same by position in the declaration, as a kernel function's parameters are.
  VariableList InputVarsAt(int index) const;
  VariableList OutputVarsAt(int index) const;
  const Attribute& AttrAt(int index) const;

 protected:
  BoundOp& bound_;

 private:
  const DeviceContext& device() const;
};

// What a shape rule works with. It runs before the kernel, and again only when an input's shape,
// dtype or LoD or an attribute changes, so it must not read elements.
class SCULL_API InferShapeContext : public ExecutionContext {
 public:
  using ExecutionContext::ExecutionContext;

  // A size of -1 leaves it to the kernel. Without a dtype, the output gets the one that chose the
  // kernel. An output inherits the LoD of the first input that has as many rows, unless the rule
  // sets another.
  void SetOutputDim(std::string_view slot, const DDim& dims, DataType dtype = DataType::kUndefined);
  void SetOutputLoD(std::string_view slot, LoD lod);
  void ShareLoD(std::string_view input, std::string_view output);

  std::vector<DDim> GetInputsDim(std::string_view slot) const;
  // Throws unless the slot has as many variables.
  void SetOutputsDim(std::string_view slot, std::span<const DDim> dims);
};

}  // namespace scull
