#include "ops/import/block_writer.h"

namespace scull {

std::string BlockWriter::Apply(const char* type, VariableNameMap inputs, AttributeMap attrs,
                               DataType dtype) {
  std::string result = NewVariable(dtype);
  Emit({type, std::move(inputs), {{"Out", {result}}}, std::move(attrs)});
  return result;
}

void BlockWriter::EmitChain(OpDesc op, const char* slot, std::vector<OpDesc> steps) {
  for (OpDesc& step : steps) {
    step.outputs["Out"] = {op.Output(slot)};
    step.inputs["X"] = op.outputs[slot] = {NewVariable()};
    Emit(std::exchange(op, std::move(step)));
    slot = "Out";
  }
  Emit(std::move(op));
}

std::string BlockWriter::Constant(const FloatList& values) {
  return Apply("assign_value", {},
               {{"shape", IntList{static_cast<int>(values.size())}},
                {"dtype", DataType::kFloat32},
                {"fp32_values", values}});
}

std::string BlockWriter::NewVariable(DataType dtype) {
  while (true) {
    std::string name = StrCat(prefix_, "@", block_, ".", variables_++);
    if (Find(name)) continue;
    program_.blocks[block_].vars[name] = {.dtype = dtype};
    return name;
  }
}

}  // namespace scull
