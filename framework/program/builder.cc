#include "framework/program/builder.h"

#include <algorithm>
#include <array>

#include "framework/program/shape_replay.h"
#include "framework/program/variables.h"
#include "framework/registry/bound_op.h"

namespace scull {

constexpr std::array<int64_t, 2> kSampleSizes = {480, 960};  // many numbers divide them

// Shape rules work on real sizes only. So each runs twice, with two different numbers standing for
// the sizes that vary: a size on which the runs differ varies too, and an error on which they agree
// does not depend on it.
class ProgramBuilder::ShapeProbe {
 public:
  void AddInput(const std::string& name, DataType dtype, const DDim& dims) {
    for (size_t run = 0; run < scopes_.size(); ++run) {
      DDim sample = dims;
      std::ranges::replace(sample, -1, kSampleSizes[run]);
      *scopes_[run].Var(name)->GetMutable<DenseTensor>() = DenseTensor(dtype, sample);
      Hollow(*scopes_[run].Var(name)->GetMutable<DenseTensor>());
    }
  }

  void AddParameter(const std::string& name, const DenseTensor& value) {
    for (Scope& scope : scopes_) *scope.Var(name)->GetMutable<DenseTensor>() = value;
  }

  // Throws if the op cannot work at any size. Outputs that cannot be told yet stay unknown.
  void Infer(const OperatorBase& op, const NamedTensors& weights) {
    if (!CanTell(op, weights)) return;
    std::array<std::string, 2> errors;
    for (size_t run = 0; run < scopes_.size(); ++run) errors[run] = Try(op, scopes_[run]);
    if (errors[0].empty() && errors[1].empty()) return;
    for (Scope& scope : scopes_) scope.EraseVars(op.desc().OutputNames());
    SCULL_ENFORCE(errors[0] != errors[1], "op ", op.Type(), ": ", errors[0], DescribeInputs(op));
  }

  VarDesc Describe(const std::string& name) const {
    const DenseTensor* a = Find(0, name);
    const DenseTensor* b = Find(1, name);
    if (!a || !b) return {};
    VarDesc desc{.dtype = a->dtype()};
    if (a->rank() != b->rank() || a->dims() == DDim{-1}) return desc;
    desc.dims = vectorize(a->dims());
    for (int axis = 0; axis < a->rank(); ++axis) {
      if (a->dims()[axis] != b->dims()[axis]) (*desc.dims)[axis] = -1;
    }
    return desc;
  }

 private:
  const DenseTensor* Find(size_t run, const std::string& name) const {
    const Variable* variable = scopes_[run].FindVar(name);
    return variable && variable->IsType<DenseTensor>() ? &variable->Get<DenseTensor>() : nullptr;
  }

  bool CanTell(const OperatorBase& op, const NamedTensors& weights) const {
    const OpSchema& schema = OpRegistry::Schema(op.Type());
    for (const auto& [slot, names] : op.Inputs()) {
      const bool is_attr = std::ranges::count(schema.inputs, slot, &SlotSpec::name) == 0;
      for (const std::string& name : names) {
        const DenseTensor* tensor = Find(0, name);
        if (!tensor || !tensor->initialized() || (is_attr && !weights.contains(name))) return false;
      }
    }
    return schema.shape_rule != nullptr;
  }

  static std::string Try(const OperatorBase& op, Scope& scope) try {
    for (const std::string& name : op.desc().OutputNames()) scope.Var(name);
    OpHost host(CPUPlace(), FilePermissions::None());
    BoundOp(op, scope, host).InferShapes();
    for (const std::string& name : op.desc().OutputNames()) {
      Variable& output = *scope.Var(name);
      if (output.IsType<DenseTensor>()) Hollow(*output.GetMutable<DenseTensor>());
    }
    return {};
  } catch (const Error& error) {
    return error.what();
  }

  std::string DescribeInputs(const OperatorBase& op) const {
    std::string text;
    for (const auto& [slot, names] : op.Inputs()) {
      for (const std::string& name : names) {
        const VarDesc desc = Describe(name);
        text += StrCat(text.empty() ? "; it reads " : ", ", slot, " = '", name, "' (", desc.dtype,
                       desc.dims ? StrCat(*desc.dims) : "", ")");
      }
    }
    return text;
  }

  std::array<Scope, 2> scopes_;
};

const VarDesc& Value::desc() const { return *builder_->model_.program.FindVar(0, name_); }

ProgramBuilder::ProgramBuilder() : probe_(std::make_unique<ShapeProbe>()) {}
ProgramBuilder::~ProgramBuilder() = default;

const std::string& ProgramBuilder::NameOf(const Value& value) const {
  SCULL_ENFORCE(value.builder_ == this, "'", value.name(), "' belongs to another builder");
  return value.name();
}

Value ProgramBuilder::Declare(const std::string& name, VarDesc desc) {
  SCULL_ENFORCE(!name.empty() && name != "feed" && name != "fetch", "'", name,
                "' cannot name a variable");
  if (!model_.program.blocks[0].vars.emplace(name, std::move(desc)).second) {
    Fail(StatusCode::kAlreadyExists, "the program already has a variable '", name, "'");
  }
  return {this, name};
}

Value ProgramBuilder::Input(const std::string& name, DataType dtype, const DDim& dims) {
  SCULL_ENFORCE(std::ranges::all_of(dims, [](int64_t size) { return size >= -1; }), "input '", name,
                "' cannot have shape ", dims);
  Value value = Declare(name, {.dtype = dtype, .dims = vectorize(dims)});
  probe_->AddInput(name, dtype, dims);
  model_.program.AddFeed(name, input_count_++);
  return value;
}

Value ProgramBuilder::Parameter(const std::string& name, DenseTensor value) {
  SCULL_ENFORCE(value.initialized(), "parameter '", name, "' holds no data");
  Value declared =
      Declare(name, {.dtype = value.dtype(), .dims = vectorize(value.dims()), .persistable = true});
  probe_->AddParameter(name, value);
  model_.weights[name] = std::move(value);
  return declared;
}

void ProgramBuilder::Output(const Value& value) {
  model_.program.AddFetch(NameOf(value), output_count_);
  ++output_count_;
}

Value ProgramBuilder::Op(const std::string& type, const std::vector<Slot>& inputs,
                         const AttributeMap& attrs) {
  const OpSchema& schema = OpRegistry::Schema(type);
  SCULL_ENFORCE(schema.accepts_anything || !schema.outputs.empty(), "op ", type,
                " has no output; add it with OpWithOutputs");
  const std::string slot = schema.accepts_anything ? "Out" : schema.outputs[0].name;
  return OpWithOutputs(type, inputs, attrs, {{slot, 1}}).at(slot).front();
}

std::map<std::string, std::vector<Value>> ProgramBuilder::OpWithOutputs(
    const std::string& type, const std::vector<Slot>& inputs, const AttributeMap& attrs,
    const std::map<std::string, int>& counts) {
  const OpSchema& schema = OpRegistry::Schema(type);
  std::vector<OpDesc>& ops = model_.program.blocks[0].ops;
  OpDesc desc{.type = type, .attrs = attrs};
  for (const Slot& slot : inputs) {
    for (const Value& value : slot.values) desc.inputs[slot.name].push_back(NameOf(value));
  }
  std::map<std::string, int> all_counts = counts;
  for (const SlotSpec& slot : schema.outputs) all_counts.try_emplace(slot.name, 1);
  const auto fresh = [&](const std::string& slot, int i) {
    return UnusedName(model_.program,
                      StrCat(type, "_", ops.size(), ".", slot, i == 0 ? "" : StrCat("_", i)));
  };
  for (const auto& [slot, count] : all_counts) {
    for (int i = 0; i < count; ++i) desc.outputs[slot].push_back(fresh(slot, i));
  }

  const auto op = OpRegistry::CreateOp(std::move(desc), Origin::kCode);
  probe_->Infer(*op, model_.weights);

  OpDesc& added = ops.emplace_back(op->desc());
  std::map<std::string, std::vector<Value>> outputs;
  for (const auto& [slot, names] : added.outputs) {
    for (const std::string& name : names) {
      outputs[slot].push_back(Declare(name, probe_->Describe(name)));
    }
  }
  // Nothing computes these, but Paddle would refuse the saved program without them.
  for (const TrainingOutput& output : schema.training_outputs) {
    added.outputs[output.name] =
        output.same_as.empty()
            ? std::vector{Declare(fresh(output.name, 0), {.dtype = DataType::kFloat32}).name()}
            : added.Inputs(output.same_as);
  }
  return outputs;
}

}  // namespace scull
