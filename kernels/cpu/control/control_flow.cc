#include <algorithm>

#include "framework/core/cpu_context.h"
#include "framework/core/share_value.h"
#include "framework/registry/kernel_function.h"

namespace scull {
namespace {

// The one element of a tensor that may be on any place.
int64_t ValueOf(const Variable& variable, const char* slot) {
  const auto& tensor = variable.Get<DenseTensor>();
  SCULL_ENFORCE_EQ(tensor.numel(), 1, "number of elements in ", slot);
  if (tensor.dtype() == DataType::kBool && tensor.place().is_cpu()) return *tensor.data<bool>();
  return *TransDataType(tensor, DataType::kInt64).data<int64_t>();
}

Variable* Selected(VariableList choices, const Variable& mask) {
  const int64_t index = ValueOf(mask, "Mask");
  SCULL_ENFORCE(index >= 0 && index < std::ssize(choices), "Mask is ", index, ", and there are ",
                choices.size(), " variables to choose from");
  return choices[index];
}

// A branch may leave a Python name unbound, which is an error only if something then reads it.
void CopyVariable(const Variable& from, Variable* to) {
  if (!from.IsInitialized()) return to->Clear();
  SCULL_ENFORCE(ShareValue(from, *to), "cannot select ", from);
}

bool HasElements(const Variable* variable) {
  return variable->IsType<DenseTensor>() && variable->Get<DenseTensor>().numel() > 0;
}

class While final : public OpKernel<AnyType> {
  void Compute(const ExecutionContext& c) const override {
    const Variable& condition = *c.InputVars("Condition")[0];
    const auto body = c.Attr<BlockIndex>("sub_block");
    while (ValueOf(condition, "Condition") != 0) c.RunBlock(body);
  }
};

class ConditionalBlock final : public OpKernel<AnyType> {
  void Compute(const ExecutionContext& c) const override {
    if (Holds(c)) c.RunBlock(c.Attr<BlockIndex>("sub_block"));
  }

  static bool Holds(const ExecutionContext& c) {
    if (!c.Attr<bool>("is_scalar_condition")) {
      return std::ranges::all_of(c.InputVars("Input"), HasElements);
    }
    const VariableList condition = c.InputVars("Cond");
    SCULL_ENFORCE_EQ(condition.size(), 1, "number of variables in Cond");
    return ValueOf(*condition[0], "Cond") != 0;
  }
};

class SelectOutput final : public OpKernel<AnyType> {
  void Compute(const ExecutionContext& c) const override {
    CopyVariable(*c.InputVars("X")[0], Selected(c.OutputVars("Out"), *c.InputVars("Mask")[0]));
  }
};

template <typename T, typename Context>
void SelectInput(const Context&, VariableList x, const Variable& mask, Variable* out) {
  CopyVariable(*Selected(x, mask), out);
}

template <typename T, typename Context>
void Assert(const Context&, const Variable& condition, VariableList, std::string_view message) {
  SCULL_ENFORCE(ValueOf(condition, "Cond") != 0, message);
}

}  // namespace

REGISTER_OP_CPU_KERNEL(while, While);
REGISTER_OP_CPU_KERNEL(conditional_block, ConditionalBlock);
REGISTER_OP_CPU_KERNEL(select_output, SelectOutput);
SCULL_REGISTER_KERNEL(select_input, CPU, ALL_LAYOUT, SelectInput, AnyType);
SCULL_REGISTER_KERNEL(assert, CPU, ALL_LAYOUT, Assert, AnyType);

}  // namespace scull
