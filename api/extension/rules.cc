#include "api/extension/rules.h"

#include <algorithm>

#include "framework/registry/bound_op.h"

namespace scull::plugins {
namespace {

class TableOp final : public OperatorWithKernel {
 public:
  using OperatorWithKernel::OperatorWithKernel;

  void InferShape(InferShapeContext* context) const override { info.schema.shape_rule(*context); }
  KernelKey GetExpectedKernelType(const ExecutionContext& context) const override {
    return {DefaultKernelType(info.schema, context), context.GetPlace()};
  }

  const OpInfo& info = GetOpInfo(Type());
};

const Rules& RulesOf(const OpInfo& info) { return static_cast<const Rules&>(*info.traits.foreign); }

// The inputs' dtypes must all be known.
std::vector<DataType> OutputDtypes(const OpInfo& info, const TypeContext& context) {
  const OpSchema& schema = info.schema;
  DtypeRuleCall call(schema, context);
  if (RulesOf(info).dtype_rule.function) call.Run(RulesOf(info).dtype_rule);
  std::vector<DataType> dtypes = call.dtypes();
  for (size_t i = 0; i < dtypes.size(); ++i) {
    const SlotSpec& output = schema.outputs[i];
    const auto input = info.traits.in_place.find(output.name);
    if (input != info.traits.in_place.end()) {
      dtypes[i] = output.duplicable ? DataType::kUndefined : context.Input(input->second).dtype;
    } else if (dtypes[i] == DataType::kUndefined &&
               (schema.pure || (i == 0 && info.traits.elementwise.is_declared))) {
      dtypes[i] = TypeFrom(schema, "", context);
    }
  }
  return dtypes;
}

void RunShapeRule(InferShapeContext& context) {
  const std::vector<ValueType> types = PromisedTypes(context);
  const Callback& rule = RulesOf(InfoOf(context)).shape_rule;
  ShapeRuleCall call(context);
  if (rule.function) call.Run(rule);
  call.Finish(types);
}

}  // namespace

// A rule is never asked about dtypes that it might not meet, and one that fails says why in the
// run.
DataType Rules::OutputType(size_t output, const TypeContext& context) const try {
  for (const auto& [slot, names] : context.op().inputs) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (SizeOf(context.Input(slot, i).dtype) == 0) return DataType::kUndefined;
    }
  }
  return OutputDtypes(GetOpInfo(context.op().type), context)[output];
} catch (const std::exception&) {
  return DataType::kUndefined;
}

void Install(std::shared_ptr<const Rules> rules, OpInfo& info) {
  info.factory = detail::NewOperator<TableOp>;
  info.schema.shape_rule = RunShapeRule;
  info.traits.foreign = std::move(rules);
}

const OpInfo& InfoOf(const ExecutionContext& context) {
  return static_cast<const TableOp&>(context.op()).info;
}

std::vector<ValueType> PromisedTypes(const ExecutionContext& context) {
  const OpInfo& info = InfoOf(context);
  std::map<std::string_view, ValueType> inputs;
  for (const auto& [slot, names] : context.op().Inputs()) {
    const InputList tensors = context.Inputs(slot);
    for (size_t i = 0; i < names.size(); ++i) {
      inputs[names[i]] = {tensors[i].dtype(), tensors[i].rank()};
    }
  }
  const auto lookup = [&](const std::string& name) { return inputs[name]; };
  const TypeContext types(info.schema, context.op().desc(), lookup);
  std::vector<ValueType> promised;
  for (const DataType dtype : OutputDtypes(info, types)) {
    const SlotSpec& output = info.schema.outputs[promised.size()];
    promised.push_back({dtype, InferType(info.schema, info.traits, output, types).rank});
  }
  return promised;
}

DtypeRuleCall::DtypeRuleCall(const OpSchema& schema, const TypeContext& context)
    : Call(Stage::kDtypeRule, schema, context.op()),
      context_(context),
      dtypes_(schema.outputs.size(), DataType::kUndefined) {}

void DtypeRuleCall::SetOutputDtype(int slot, int32_t dtype) {
  SCULL_ENFORCE(OutputCount(slot) >= 0, "there is no output slot ", slot);
  dtypes_[slot] = DataTypeFromNumber(dtype);
}

Handle::Reference DtypeRuleCall::MakeInput(int slot, int index) {
  return Handle::OfType(context_.Input(schema_.inputs[slot].name, index).dtype);
}

ShapeRuleCall::ShapeRuleCall(InferShapeContext& context)
    : Call(Stage::kShapeRule, InfoOf(context).schema, context.op().desc()),
      context_(context),
      shapes_(outputs_.size(), DDim{-1}) {}

void ShapeRuleCall::SetOutputShape(int slot, int index, const DDim& dims) {
  shapes_[outputs_.Position(slot, index)] = dims;
}

void ShapeRuleCall::Finish(const std::vector<ValueType>& types) {
  for (int slot = 0; slot < std::ssize(types); ++slot) {
    const VariableList variables = context_.OutputVarsAt(slot);
    for (int i = 0; i < std::ssize(variables); ++i) {
      BoundOp::Of(context_).SetOutput(variables[i], shapes_[outputs_.Position(slot, i)],
                                      types[slot].dtype);
    }
  }
}

Handle::Reference ShapeRuleCall::MakeInput(int slot, int index) {
  return Handle::OfShape(context_.InputVarsAt(slot)[index]->Get<DenseTensor>());
}

}  // namespace scull::plugins
