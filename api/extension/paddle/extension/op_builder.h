#pragma once

// Part of paddle/extension.h: PD_BUILD_OP, and how its ops reach Scull.

#include "functions.h"

namespace paddle {

inline std::string Grad(const std::string& name) { return name + "@GRAD"; }
inline std::string Vec(const std::string& name) { return name + "@VECTOR"; }
inline std::string New(const std::string& name) { return name + "@NEW"; }
inline std::string Optional(const std::string& name) { return name + "@OPTIONAL"; }

namespace scull_glue {

// Never destroyed: other threads may still run while the process exits.
inline std::list<Op>& Ops() {
  static auto* const ops = new std::list<Op>;
  return *ops;
}

inline scull_callback compute_on_cuda = nullptr;

// No exception may cross the table.
template <typename Body>
int Guarded(scull_call* call, const Body& body) {
  try {
    body();
    return 0;
  } catch (const std::exception& error) {
    return api->fail(call, error.what());
  } catch (...) {
    return api->fail(call, "an exception of unknown type was thrown");
  }
}

inline int Compute(const Op& op, Running now) {
  const SourcesTurn turn(now);
  return Guarded(now.call, [&] { op.kernel.run(op, now.call); });
}

inline int ComputeOnCpu(const scull_plugin_api*, scull_call* call, void* op) {
  return Compute(*static_cast<const Op*>(op), {call, nullptr});
}

template <auto kMember>
int RunRule(const scull_plugin_api*, scull_call* call, void* data) {
  const Op& op = *static_cast<const Op*>(data);
  return Guarded(call, [&] { (op.*kMember).run(op, call); });
}

// What Paddle assumes of an op with one input, one output and no functions for these.
inline std::vector<Shape> SameShape(const Shape& shape) { return {shape}; }
inline std::vector<DataType> SameDtype(DataType dtype) { return {dtype}; }

// From "name: type".
inline void DeclareAttr(scull_plugin* plugin, std::string text) {
  const std::pair<const char*, int32_t> kTypes[] = {
      {"bool", SCULL_ATTR_BOOL},
      {"int", SCULL_ATTR_INT},
      {"int64_t", SCULL_ATTR_LONG},
      {"float", SCULL_ATTR_FLOAT},
      {"double", SCULL_ATTR_DOUBLE},
      {"std::string", SCULL_ATTR_STRING},
      {"std::vector<int>", SCULL_ATTR_INTS},
      {"std::vector<int64_t>", SCULL_ATTR_LONGS},
      {"std::vector<float>", SCULL_ATTR_FLOATS},
      {"std::vector<std::string>", SCULL_ATTR_STRINGS}};
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  const std::string name = text.substr(0, text.find(':'));
  for (const auto& [spelling, type] : kTypes) {
    if (text != name + ":" + spelling) continue;
    const scull_op_attr attr = {name.c_str(), type, 0, nullptr, nullptr, nullptr, nullptr};
    return api->add_attr(plugin, &attr, SCULL_ATTR_REQUIRED);
  }
  Throw("attribute '", text, "' is not a name, a colon and a type that Paddle allows");
}

inline int SlotNamed(const std::vector<Slot>& slots, const std::string& name) {
  for (size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].name == name) return static_cast<int>(i);
  }
  Throw("SetInplaceMap names '", name, "', which is not declared");
}

inline uint32_t FlagsOf(const Slot& slot) {
  return (slot.is_list ? SCULL_SLOT_LIST : 0) | (slot.is_optional ? SCULL_SLOT_OPTIONAL : 0);
}

inline void Declare(scull_plugin* plugin, Op& op) {
  api->add_op(plugin, op.type, "Written for Paddle.", 0, op.file, op.line);
  if (!op.kernel.run) Throw("it has no SetKernelFn");
  for (const auto& [input_name, output_name] : op.in_place) {
    const int input = SlotNamed(op.inputs, input_name);
    const int output = SlotNamed(op.outputs, output_name);
    op.inputs[input].in_place = output;
    op.outputs[output].in_place = input;
    op.outputs[output].is_optional |= op.inputs[input].is_optional;
  }
  for (const Slot& input : op.inputs) {
    // Published kernels write through const_cast.
    const bool is_written = input.in_place >= 0 || !op.only_reads_inputs;
    api->add_input(plugin, input.name.c_str(),
                   FlagsOf(input) | (is_written ? SCULL_INPUT_WRITTEN : 0));
  }
  for (const Slot& output : op.outputs) {
    api->add_output(plugin, output.name.c_str(), FlagsOf(output));
    if (output.in_place >= 0)
      api->declare_in_place(plugin, op.inputs[output.in_place].name.c_str());
  }
  for (const std::string& attr : op.attrs) DeclareAttr(plugin, attr);

  if (op.inputs.size() == 1 && op.outputs.size() == 1 && FlagsOf(op.inputs[0]) == 0) {
    if (!op.shapes.run) op.shapes = PD_INFER_SHAPE(SameShape);
    if (!op.dtypes.run) op.dtypes = PD_INFER_DTYPE(SameDtype);
  }
  if (op.shapes.run) api->set_shape_rule(plugin, RunRule<&Op::shapes>, &op);
  if (op.dtypes.run) api->set_dtype_rule(plugin, RunRule<&Op::dtypes>, &op);
  api->add_kernel(plugin, op.type, "cpu", SCULL_DTYPE_ANY, ComputeOnCpu, nullptr, nullptr, &op);
}

// The entry point. In a program that links Scull it runs for each op, and so it skips earlier ones.
inline int DeclareNewOps(const scull_plugin_api* table, scull_plugin* plugin) {
  if (table->size < sizeof(*table)) return table->refuse(plugin, "it needs a newer Scull");
  if (!api) api = table;
  try {
    for (Op& op : Ops()) {
      if (!std::exchange(op.is_declared, true)) Declare(plugin, op);
      if (compute_on_cuda && !std::exchange(op.has_cuda_kernel, true)) {
        api->add_kernel(plugin, op.type, "cuda", SCULL_DTYPE_ANY, compute_on_cuda, nullptr, nullptr,
                        &op);
      }
    }
    return 0;
  } catch (const std::exception& error) {
    return api->refuse(plugin, error.what());
  }
}

// Nothing loads an op that is linked into a program, so it announces itself. A mistake is reported
// when the op is first used.
inline bool TellLinkedScull() {
  const auto add_plugin = SCULL_ADD_PLUGIN_OR_NULL;
  return add_plugin != nullptr && add_plugin(DeclareNewOps) == 0;
}

class Builder {
 public:
  explicit Builder(Op op) : op_(std::move(op)) {}

  Builder& Inputs(const std::vector<std::string>& names) { return Set(op_.inputs, Slots(names)); }
  Builder& Outputs(const std::vector<std::string>& names) { return Set(op_.outputs, Slots(names)); }
  Builder& Attrs(std::vector<std::string> attrs) { return Set(op_.attrs, std::move(attrs)); }
  Builder& SetInplaceMap(std::unordered_map<std::string, std::string> outputs_by_input) {
    return Set(op_.in_place, std::move(outputs_by_input));
  }
  Builder& SetKernelFn(KernelFunction function) { return Set(op_.kernel, function); }
  Builder& SetInferShapeFn(ShapeFunction function) { return Set(op_.shapes, function); }
  Builder& SetInferDtypeFn(DtypeFunction function) { return Set(op_.dtypes, function); }

  // Registers the op, unless it is a gradient, which has no type.
  operator bool() {
    if (!op_.type) return false;
    Ops().push_back(std::move(op_));
    return TellLinkedScull();
  }

 private:
  template <typename T>
  Builder& Set(T& member, T value) {
    member = std::move(value);
    return *this;
  }

  static std::vector<Slot> Slots(const std::vector<std::string>& names) {
    std::vector<Slot> slots;
    for (const std::string& name : names) {
      const auto has = [&](const std::string& suffix) { return name.find(suffix) != name.npos; };
      slots.push_back({name, has(Vec("")), has(Optional(""))});
    }
    return slots;
  }

  Op op_;
};

}  // namespace scull_glue
}  // namespace paddle

// A promise that kernels write only to the inputs in SetInplaceMap, which saves copying the others.
#ifndef SCULL_READ_ONLY_INPUTS
#define SCULL_READ_ONLY_INPUTS 0
#endif

#define SCULL_BUILD(variable, type)             \
  [[maybe_unused]] static const bool variable = \
      ::paddle::scull_glue::Builder({type, __FILE__, __LINE__, SCULL_READ_ONLY_INPUTS})
#define PD_BUILD_OP(type) SCULL_BUILD(scull_op_##type##_is_built, #type)
#define PD_BUILD_GRAD_OP(type) SCULL_BUILD(scull_grad_of_##type, nullptr)
#define PD_BUILD_DOUBLE_GRAD_OP(type) SCULL_BUILD(scull_double_grad_of_##type, nullptr)
