// The slow path of BoundOp: what it does on its first run, and whenever its inputs have changed.

#include <algorithm>

#include "framework/registry/bound_op.h"
#include "framework/registry/layout.h"

namespace scull {
namespace {

bool HasLoD(const Variable* variable) {
  return variable->IsType<DenseTensor>() && !variable->Get<DenseTensor>().lod().empty();
}

DataType DataTypeIn(VariableList variables) {
  for (const Variable* variable : variables) {
    if (variable->IsType<DenseTensor>()) return variable->Get<DenseTensor>().dtype();
    if (variable->IsType<SelectedRows>()) return variable->Get<SelectedRows>().value().dtype();
  }
  return DataType::kUndefined;
}

bool Matches(const DDim& actual, const DDim& promised) {
  if (promised == DDim{-1}) return true;  // not even the rank was promised
  return std::ranges::equal(actual, promised, [](int64_t a, int64_t p) { return p < 0 || a == p; });
}

}  // namespace

DataType DefaultKernelType(const OpSchema& schema, const ExecutionContext& context) {
  DataType dtype = DataType::kUndefined;
  if (const std::string& source = schema.kernel_type_from; !source.empty()) {
    const bool is_input = std::ranges::count(schema.inputs, source, &SlotSpec::name) > 0;
    dtype = is_input ? DataTypeIn(context.InputVars(source)) : context.Attr<DataType>(source);
  }
  for (int i = 0; dtype == DataType::kUndefined && i < std::ssize(schema.inputs); ++i) {
    dtype = DataTypeIn(context.InputVarsAt(i));
  }
  return dtype == DataType::kUndefined ? DataType::kFloat32 : dtype;
}

void BoundOp::Plan() {
  plan_holds_ = false;
  NoteInputs();
  RunShapeRule();
  ChooseKernel();
  for (size_t i = 0; i < input_count_; ++i) {
    const Planned& input = planned_[i];
    if (input.is_tensor && (foreign_layout_ || input.place != PlaceFor(input))) AddStandIn(i);
  }

  const auto is_empty = [](const Planned& out) { return out.is_tensor && out.dims.Product() == 0; };
  has_nothing_to_compute_ = pure_ && !outputs().empty() && std::ranges::all_of(outputs(), is_empty);
  is_plain_call_ =
      !has_stand_ins_ && spare_outputs_.empty() && !foreign_layout_ && !has_nothing_to_compute_;
  // Offsets and other kinds of variable are not worth comparing: such an op is planned every time.
  const bool is_comparable =
      std::ranges::none_of(arguments_, HasLoD) &&
      (!schema_.shape_rule || std::ranges::all_of(inputs(), &Planned::is_tensor));
  if (!has_nothing_to_compute_) {
    ConvertStandIns();
    kernel_->Prepare(context_);
  }
  just_planned_ = true;
  plan_holds_ = is_comparable;
}

void BoundOp::InferShapes() {
  ReadTensorAttrs();
  NoteInputs();
  RunShapeRule();
}

const std::string& BoundOp::InputName(size_t argument) const {
  const size_t slot = std::ranges::upper_bound(slot_starts_, argument) - slot_starts_.begin() - 1;
  return op_.Inputs(schema_.inputs[slot].name)[argument - slot_starts_[slot]];
}

void BoundOp::NoteInputs() {
  for (size_t i = 0; i < input_count_; ++i) {
    Planned& input = planned_[i];
    if (input.use == SlotUse::kVariable) continue;
    input.is_tensor = input.variable->IsType<DenseTensor>();
    const auto* tensor = input.is_tensor ? &input.variable->Get<DenseTensor>() : nullptr;
    if (tensor ? !tensor->initialized() : !input.variable->IsInitialized()) {
      Fail(StatusCode::kFailedPrecondition, "variable '", InputName(i), "' has no value");
    }
    if (!tensor) continue;
    SCULL_ENFORCE(tensor->numel() >= 0, "variable '", InputName(i), "' has an unknown size");
    CheckLoD(*tensor);
    input.dtype = tensor->dtype();
    input.place = tensor->place();
    input.dims = tensor->dims();
    if (std::ranges::count(outputs(), input.variable, &Planned::variable) > 0) AddStandIn(i);
  }
  SnapshotStandIns();
}

void BoundOp::AddStandIn(size_t argument) {
  const Variable* source = planned_[argument].variable;
  if (arguments_[argument] != source) return;
  stand_ins_.push_back({argument, host_.IsConstant(InputName(argument))});
  arguments_[argument] = stand_ins_.back().variable.get();
  *arguments_[argument]->GetMutable<DenseTensor>() = source->Get<DenseTensor>();
  has_stand_ins_ = true;
}

void BoundOp::RunShapeRule() {
  device_ = DeviceContextPool::Instance().Get(host_.place);
  if (const auto* op = dynamic_cast<const OperatorWithKernel*>(&op_)) {
    wanted_ = op->GetExpectedKernelType(context_);
  }
  for (size_t i = input_count_; i < planned_.size(); ++i) {
    planned_[i].is_tensor = false;
    if (!pure_ || planned_[i].use == SlotUse::kVariable) continue;
    *arguments_[i]->GetMutable<DenseTensor>() = DenseTensor();
    SetOutput(arguments_[i], {-1}, DataType::kUndefined);
  }
  if (!schema_.shape_rule) return;
  rule_set_lod_ = false;
  schema_.shape_rule(context_);
  if (!rule_set_lod_) InheritLoD();
}

void BoundOp::SetOutput(Variable* const& argument, const DDim& dims, DataType dtype) {
  SCULL_ENFORCE(std::ranges::all_of(dims, [](int64_t size) { return size >= -1; }),
                "an output would have shape ", dims);
  SCULL_ENFORCE_LE(dims.size(), host_.limits.max_rank, "rank of an output");
  Planned& output = planned_[&argument - arguments_.data()];
  output.is_tensor = true;
  output.dims = dims;
  output.dtype = dtype == DataType::kUndefined ? wanted_.dtype : dtype;
  argument->GetMutable<DenseTensor>()->Resize(dims).set_dtype(output.dtype);
}

void BoundOp::InheritLoD() {
  const VariableList sources(arguments_.data(), input_count_);
  for (const Planned& output : outputs()) {
    if (!output.is_tensor) continue;
    const auto source = std::ranges::find_if(sources, [&](const Variable* input) {
      return HasLoD(input) && !output.dims.empty() &&
             input->Get<DenseTensor>().dims()[0] == output.dims[0];
    });
    output.variable->GetMutable<DenseTensor>()->set_lod(
        source == sources.end() ? LoD() : (*source)->Get<DenseTensor>().lod());
  }
}

bool BoundOp::IsSmallHostWork() {
  const auto is_on_host = [&](const Planned& input) {
    // Only a device's private kernels take float16 beside float32.
    const bool needs_device = input.dtype == DataType::kFloat16 && op_.Type().starts_with('_');
    return input.use != SlotUse::kElements || (input.place.is_cpu() && !needs_device);
  };
  const auto is_small = [](const Planned& output) {
    const int64_t count = output.is_tensor ? output.dims.Product() : -1;
    return count >= 0 && count <= kSmallTensor;
  };
  return pure_ && host_.KeepsSmallWorkOnHost() && std::ranges::all_of(inputs(), is_on_host) &&
         std::ranges::all_of(outputs(), is_small);
}

void BoundOp::ChooseKernel() {
  KernelKey key = wanted_;
  if (!key.place.is_cpu() && (schema_.runs_on_host || IsSmallHostWork())) key.place = CPUPlace();
  if (key != chosen_for_) {
    // The preferred place first, then the one asked for, then the CPU as a fallback.
    KernelKey tried = key;
    std::optional<KernelEntry> entry;
    for (const Place& place : {key.place, wanted_.place, Place(CPUPlace())}) {
      tried.place = place;
      entry = FindKernel(op_.Type(), tried);
      if (entry) break;
    }
    if (!entry) FailForLackOfKernel(op_.Type(), wanted_);

    chosen_for_.reset();
    chosen_device_ = DeviceContextPool::Instance().Get(tried.place);
    kernel_ = entry->make(entry->function);
    kernel_name_ = entry->name;
    const DataLayout layout = entry->layout == DataLayout::ALL_LAYOUT ? key.layout : entry->layout;
    const bool is_foreign = layout != DataLayout::ALL_LAYOUT && layout != LayoutOf(op_.desc());
    foreign_layout_ = is_foreign ? std::optional(layout) : std::nullopt;
    chosen_for_ = key;
  }
  device_ = chosen_device_;
}

// Passes and the program builder trust a pure op's rule, so its kernel is held to it.
void BoundOp::CheckOutputsAgainstRule() {
  just_planned_ = false;
  if (!pure_ || !schema_.shape_rule) return;
  for (const Planned& output : outputs()) {
    if (!output.is_tensor) continue;
    const auto& tensor = output.variable->Get<DenseTensor>();
    const auto is_spare = [&](const auto& spare) { return spare.get() == output.variable; };
    if (tensor.initialized() ? tensor.dtype() == output.dtype && Matches(tensor.dims(), output.dims)
                             : std::ranges::any_of(spare_outputs_, is_spare)) {
      continue;
    }
    plan_holds_ = false;
    Fail(StatusCode::kInternal, "the shape rule promised ", output.dtype, output.dims,
         " but the kernel gave ", tensor.initialized() ? ToString(tensor) : "nothing");
  }
}

}  // namespace scull
