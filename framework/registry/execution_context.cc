#include "framework/registry/execution_context.h"

#include <algorithm>

#include "framework/registry/bound_op.h"

namespace scull {
namespace {

// Names are short and mostly differ at once, so this beats a call of memcmp. A new input shape
// costs a model thousands of these.
bool IsSame(std::string_view a, std::string_view b) {
  return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), std::equal_to());
}

template <typename Spec>
int IndexOf(const std::vector<Spec>& specs, std::string_view name) {
  for (size_t i = 0; i < specs.size(); ++i) {
    if (IsSame(specs[i].name, name)) return static_cast<int>(i);
  }
  return -1;
}

int SlotIndex(const std::vector<SlotSpec>& slots, std::string_view name) {
  const int index = IndexOf(slots, name);
  if (index < 0) Fail(StatusCode::kNotFound, "the op declares no slot '", name, "'");
  return index;
}

}  // namespace

const OperatorBase& ExecutionContext::op() const { return bound_.op_; }
const Scope& ExecutionContext::scope() const { return bound_.scope_; }
const DeviceContext& ExecutionContext::device() const { return *bound_.device_; }
const Place& ExecutionContext::GetPlace() const { return device().place(); }
const FilePermissions& ExecutionContext::file_permissions() const { return bound_.host_.files; }
const Limits& ExecutionContext::limits() const { return bound_.host_.limits; }
detail::RandomSource& ExecutionContext::random_source() const {
  return bound_.host_.random_source();
}
void ExecutionContext::RunBlock(BlockIndex block) const { bound_.host_.RunBlock(block.index); }

VariableList ExecutionContext::InputVarsAt(int index) const { return bound_.Arguments(index); }

VariableList ExecutionContext::OutputVarsAt(int index) const {
  return bound_.Arguments(bound_.schema_.inputs.size() + index);
}

const Attribute& ExecutionContext::AttrAt(int index) const { return *bound_.attrs_[index]; }

VariableList ExecutionContext::InputVars(std::string_view slot) const {
  return InputVarsAt(SlotIndex(bound_.schema_.inputs, slot));
}

VariableList ExecutionContext::OutputVars(std::string_view slot) const {
  return OutputVarsAt(SlotIndex(bound_.schema_.outputs, slot));
}

bool ExecutionContext::HasOutput(std::string_view slot) const {
  return !op().Outputs(slot).empty();
}

bool ExecutionContext::IsConstant(std::string_view slot) const {
  const auto is_constant = [&](const std::string& name) { return bound_.host_.IsConstant(name); };
  return HasInput(slot) && std::ranges::all_of(op().Inputs(slot), is_constant);
}

const DenseTensor& ExecutionContext::InputTensor(std::string_view slot) const {
  const auto* tensor = Input<DenseTensor>(slot);
  SCULL_ENFORCE(tensor != nullptr, "input '", slot, "' is missing");
  return *tensor;
}

const Attribute& ExecutionContext::GetAttr(std::string_view name) const {
  const int index = IndexOf(bound_.schema_.attrs, name);
  return index < 0 ? op().desc().GetAttr(name) : AttrAt(index);
}

void InferShapeContext::SetOutputDim(std::string_view slot, const DDim& dims, DataType dtype) {
  for (Variable* const& argument : OutputVars(slot)) bound_.SetOutput(argument, dims, dtype);
}

void InferShapeContext::SetOutputsDim(std::string_view slot, std::span<const DDim> dims) {
  const VariableList variables = OutputVars(slot);
  SCULL_ENFORCE_EQ(variables.size(), dims.size(), "number of variables in output '", slot, "'");
  for (size_t i = 0; i < dims.size(); ++i) {
    bound_.SetOutput(variables[i], dims[i], DataType::kUndefined);
  }
}

void InferShapeContext::SetOutputLoD(std::string_view slot, LoD lod) {
  for (DenseTensor& output : Outputs(slot)) output.set_lod(lod);
  bound_.rule_set_lod_ = true;
}

void InferShapeContext::ShareLoD(std::string_view input, std::string_view output) {
  SetOutputLoD(output, InputTensor(input).lod());
}

std::vector<DDim> InferShapeContext::GetInputsDim(std::string_view slot) const {
  std::vector<DDim> dims;
  for (const DenseTensor& input : Inputs(slot)) dims.push_back(input.dims());
  return dims;
}

}  // namespace scull
