#include "framework/registry/bound_op.h"

#include <algorithm>

#include "framework/registry/layout.h"

namespace scull {
namespace {

Variable* FindOrFail(const Scope& scope, const std::string& name) {
  Variable* variable = scope.FindVar(name);
  if (!variable) Fail(StatusCode::kNotFound, "variable '", name, "' is not in the scope");
  return variable;
}

DenseTensor& TensorIn(Variable& variable) { return *variable.GetMutable<DenseTensor>(); }

}  // namespace

BoundOp::BoundOp(const OperatorBase& op, const Scope& scope, OpHost& host)
    : op_(op),
      schema_(OpRegistry::Schema(op.Type())),
      scope_(scope),
      host_(host),
      device_(DeviceContextPool::Instance().Get(host.place)),
      wanted_(DataType::kUndefined, host.place) {
  pure_ = schema_.pure;
  BindSlots();
  BindAttrs();
}

BoundOp::~BoundOp() = default;

BoundOp& BoundOp::Of(const ExecutionContext& context) {
  struct Opener : ExecutionContext {
    BoundOp& bound() const { return bound_; }
  };
  return Opener{context}.bound();
}

void BoundOp::BindSlots() {
  const auto add = [&](Variable* variable, const SlotSpec& slot) {
    arguments_.push_back(variable);
    planned_.push_back({.variable = variable, .use = slot.use});
  };
  for (const SlotSpec& slot : schema_.inputs) {
    slot_starts_.push_back(arguments_.size());
    for (const std::string& name : op_.Inputs(slot.name)) add(FindOrFail(scope_, name), slot);
  }
  input_count_ = arguments_.size();
  for (const SlotSpec& slot : schema_.outputs) {
    slot_starts_.push_back(arguments_.size());
    const std::vector<std::string>& names = op_.Outputs(slot.name);
    for (const std::string& name : names) add(FindOrFail(scope_, name), slot);
    if (names.empty() && !slot.duplicable) {
      add(spare_outputs_.emplace_back(std::make_unique<Variable>()).get(), slot);
    }
  }
  slot_starts_.push_back(arguments_.size());
}

void BoundOp::BindAttrs() {
  const auto slot_of = [&](const AttrSpec& spec) { return OpSchema::TensorSlot(op_.desc(), spec); };
  tensor_attrs_.reserve(std::ranges::count_if(schema_.attrs, slot_of));  // attrs_ points into it
  for (const AttrSpec& spec : schema_.attrs) {
    if (const std::string* slot = slot_of(spec)) {
      std::vector<const Variable*> sources;
      for (const std::string& name : op_.Inputs(*slot)) sources.push_back(FindOrFail(scope_, name));
      attrs_.push_back(&tensor_attrs_.emplace_back(spec, std::move(sources)).value());
    } else if (spec.default_value && !op_.HasAttr(spec.name)) {
      attrs_.push_back(&*spec.default_value);
    } else {
      attrs_.push_back(&op_.desc().GetAttr(spec.name));
    }
  }
  has_tensor_attrs_ = !tensor_attrs_.empty();
}

void BoundOp::Refresh() {
  if ((has_tensor_attrs_ && ReadTensorAttrs()) || !plan_holds_ || !InputsAreAsPlanned()) {
    return Plan();
  }
  if (has_stand_ins_) SnapshotStandIns();
  for (const Planned& output : outputs()) {
    if (!output.is_tensor) continue;
    DenseTensor& tensor = TensorIn(*output.variable);
    tensor.Resize(output.dims).set_dtype(output.dtype);
    if (!pure_) continue;
    tensor.ResetBuffer();  // whoever shares the old buffer keeps the old value
    if (!tensor.lod().empty()) tensor.set_lod({});
  }
}

void BoundOp::Compute() {
  if (is_plain_call_) [[likely]] {
    kernel_->Compute(context_);
  } else {
    ComputeWithCare();
  }
  if (just_planned_) CheckOutputsAgainstRule();
}

bool BoundOp::ReadTensorAttrs() {
  bool changed = false;
  for (TensorAttr& attr : tensor_attrs_) {
    if (!attr.Read()) continue;
    changed = true;
    plan_holds_ = false;  // now, because reading the next one may throw
  }
  return changed;
}

bool BoundOp::InputsAreAsPlanned() {
  for (const Planned& input : inputs()) {
    if (!input.is_tensor) continue;
    if (!input.variable->IsType<DenseTensor>()) return false;
    const auto& tensor = input.variable->Get<DenseTensor>();
    if (!tensor.initialized() || tensor.dtype() != input.dtype || tensor.dims() != input.dims ||
        tensor.buffer()->place != input.place || !tensor.lod().empty()) {
      return false;
    }
  }
  return true;
}

Place BoundOp::PlaceFor(const Planned& input) const {
  if (input.use == SlotUse::kElements) return device_->place();
  return input.use == SlotUse::kElementsOnHost ? CPUPlace() : input.place;
}

void BoundOp::SnapshotStandIns() {
  is_turned_ = false;
  for (const StandIn& stand_in : stand_ins_) {
    DenseTensor& tensor = TensorIn(*stand_in.variable);
    const bool keeps_its_copy = stand_in.is_constant && tensor.initialized() && !foreign_layout_;
    if (!keeps_its_copy) tensor = planned_[stand_in.argument].variable->Get<DenseTensor>();
  }
}

void BoundOp::ConvertStandIns() {
  const bool turn = foreign_layout_ && !std::exchange(is_turned_, true);
  for (const StandIn& stand_in : stand_ins_) {
    DenseTensor& tensor = TensorIn(*stand_in.variable);
    if (turn && tensor.rank() == 4) tensor = TurnTo(*foreign_layout_, tensor);
    const Place place = PlaceFor(planned_[stand_in.argument]);
    if (tensor.place() == place) continue;
    DenseTensor copy;
    DeviceContextPool::Instance().Copy(tensor, place, &copy);
    tensor = std::move(copy);
  }
  for (const Planned& output : outputs()) {
    if (!turn || !output.is_tensor || output.dims.size() != 4) continue;
    TensorIn(*output.variable).Resize(TurnTo(*foreign_layout_, output.dims));
  }
}

void BoundOp::ComputeWithCare() {
  if (has_nothing_to_compute_) {
    for (const Planned& output : outputs()) device_->Alloc(&TensorIn(*output.variable));
  } else {
    ConvertStandIns();
    kernel_->Compute(context_);
    for (const Planned& output : outputs()) {
      if (!foreign_layout_ || !output.variable->IsType<DenseTensor>()) continue;
      DenseTensor& tensor = TensorIn(*output.variable);
      if (tensor.rank() == 4) tensor = TurnTo(LayoutOf(op_.desc()), tensor);
    }
  }
  if (just_planned_) CheckOutputsAgainstRule();
  for (const StandIn& stand_in : stand_ins_) {
    if (!stand_in.is_constant) TensorIn(*stand_in.variable).ResetBuffer();
  }
  for (const auto& spare : spare_outputs_) {
    if (spare->IsType<DenseTensor>()) TensorIn(*spare).ResetBuffer();
  }
}

std::string BoundOp::DescribeKernel() const {
  const std::string detail = kernel_ && !has_nothing_to_compute_ ? kernel_->Describe() : "";
  return detail.empty() ? kernel_name_ : detail;
}

}  // namespace scull
