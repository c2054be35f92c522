#include "api/extension/declarations.h"

#include <algorithm>
#include <list>

#include "api/extension/table.h"
#include "framework/os/fork.h"

namespace scull::plugins {
namespace {

// The registry points to these for as long as the process lives.
template <typename T>
const T& KeepForever(T value) {
  static std::mutex mutex;
  const ForkSafeLock lock(mutex);
  static auto* const kept = new std::list<T>;
  return kept->emplace_back(std::move(value));
}

// A flag of a later release may be a promise that the plug-in relies on.
void CheckFlags(uint32_t flags, uint32_t known, std::string_view owner) {
  SCULL_ENFORCE((flags & ~known) == 0, "'", owner, "' has flags that are misplaced or need a ",
                "newer Scull: ", flags & ~known);
}

template <typename Spec>
std::string NewName(const char* name, const std::vector<Spec>& taken) {
  const std::string_view text = TextOf(name, "a name");
  SCULL_ENFORCE(std::ranges::count(taken, text, &Spec::name) == 0, "'", text,
                "' is declared twice");
  return std::string(text);
}

SlotSpec NewSlot(const char* name, uint32_t flags, uint32_t more_flags,
                 const std::vector<SlotSpec>& taken) {
  SlotSpec slot{NewName(name, taken)};
  CheckFlags(flags, SCULL_SLOT_OPTIONAL | SCULL_SLOT_LIST | more_flags, slot.name);
  slot.duplicable = flags & SCULL_SLOT_LIST;
  slot.dispensable = flags & SCULL_SLOT_OPTIONAL;
  if (flags & SCULL_INPUT_ON_CPU) slot.use = SlotUse::kElementsOnHost;
  return slot;
}

}  // namespace

void AddPlugin(scull_plugin_entry entry) {
  SCULL_ENFORCE(entry != nullptr, "the entry point is NULL");
  Declarations declarations;
  int status = 0;
  try {
    status = entry(&kTable, &declarations);
  } catch (...) {
    declarations.NoteMistake();
  }
  declarations.Register(status);
}

void Declarations::AddOp(const char* type, const char* doc, uint32_t traits, const char* file,
                         int32_t line) {
  const std::string name(TextOf(type, "the type of an op"));
  const SourceLocation at{file ? KeepForever<std::string>(file).c_str() : "a plug-in", line};
  OpInfo info{{name, doc ? doc : ""}, nullptr, at};
  Op& op = ops_.emplace_back(Op{std::move(info), std::make_shared<Rules>()});
  Install(op.rules, op.info);
  SCULL_ENFORCE(!name.empty() && name[0] != '_', "a type may not be empty or start with _");
  CheckFlags(traits, 2 * SCULL_TRAIT_PADDLES_OWN - 1, name);
  op.info.schema.pure = traits & SCULL_TRAIT_PURE;
  op.info.traits.elementwise.is_declared = traits & SCULL_TRAIT_ELEMENTWISE;
  op.info.traits.layout_agnostic.is_declared = traits & SCULL_TRAIT_LAYOUT_AGNOSTIC;
  op.info.traits.commutative.is_declared = traits & SCULL_TRAIT_COMMUTATIVE;
  op.info.traits.stepwise.is_declared = traits & SCULL_TRAIT_STEPWISE;
  op.info.traits.inexact.is_declared = traits & SCULL_TRAIT_INEXACT;
  if (traits & SCULL_TRAIT_PADDLES_OWN) op.info.schema.pir.emplace_back();
}

void Declarations::AddInput(const char* name, uint32_t flags) {
  OpInfo& op = LastOp().info;
  op.schema.inputs.push_back(
      NewSlot(name, flags, SCULL_INPUT_WRITTEN | SCULL_INPUT_ON_CPU, op.schema.inputs));
  if (!(flags & SCULL_INPUT_WRITTEN)) return;
  SCULL_ENFORCE(!op.schema.pure, "a pure op cannot write to input '", name, "'");
  op.traits.written_inputs.insert(name);
}

void Declarations::AddOutput(const char* name, uint32_t flags) {
  std::vector<SlotSpec>& outputs = LastOp().info.schema.outputs;
  outputs.push_back(NewSlot(name, flags, 0, outputs));
}

void Declarations::AddAttr(const scull_op_attr* attr, uint32_t flags) {
  OpInfo& op = LastOp().info;
  SCULL_ENFORCE(attr != nullptr, "an attribute is NULL");
  AttrSpec spec{NewName(attr->name, op.schema.attrs), AttrTypeOf(*attr)};
  CheckFlags(flags, SCULL_ATTR_REQUIRED | SCULL_ATTR_IS_AXIS | SCULL_ATTR_IS_LAYOUT, spec.name);
  spec.tensor_slots.clear();  // so a node's attributes never change, and an input may share a name
  if (!(flags & SCULL_ATTR_REQUIRED)) spec.default_value = ToAttribute(*attr);
  if (flags & SCULL_ATTR_IS_AXIS) op.traits.axis_attr = spec.name;
  if (flags & SCULL_ATTR_IS_LAYOUT) op.traits.layout_attr = spec.name;
  op.schema.attrs.push_back(std::move(spec));
}

void Declarations::SetDtypeRule(scull_callback rule, void* data) {
  LastOp().rules->dtype_rule = {rule, data};
}

void Declarations::SetShapeRule(scull_callback rule, void* data) {
  LastOp().rules->shape_rule = {rule, data};
}

void Declarations::DeclareRank(const char* input, int32_t rank) {
  const std::string& output = LastOutput().name;
  SCULL_ENFORCE(rank >= (input ? -DDim::kMaxRank : 0) && rank <= DDim::kMaxRank, "output '", output,
                "' cannot have rank ", rank);
  LastOp().info.traits.outputs[output].rank = {
      .source = input ? KeepForever(InputNamed(input).name).c_str() : nullptr, .value = rank};
}

void Declarations::DeclareInPlace(const char* input) {
  const SlotSpec& output = LastOutput();
  const SlotSpec& source = InputNamed(input);
  OpTraits& traits = LastOp().info.traits;
  const auto has_output = [&](const auto& pair) { return pair.second == source.name; };
  SCULL_ENFORCE(traits.written_inputs.contains(source.name), "output '", output.name,
                "' is in place of an input that is not declared as written");
  SCULL_ENFORCE(output.duplicable == source.duplicable, "output '", output.name,
                "' must be a list if, and only if, input '", input, "' is one");
  SCULL_ENFORCE(std::ranges::none_of(traits.in_place, has_output),
                "two outputs are in place of input '", input, "'");
  traits.in_place[output.name] = source.name;
}

void Declarations::AddKernel(const char* type, const char* place, int32_t dtype,
                             scull_callback compute, scull_callback prepare, void (*destroy)(void*),
                             void* data) {
  const std::string name(TextOf(type, "the type of a kernel's op"));
  const std::string kind(TextOf(place, "the place of a kernel"));
  SCULL_ENFORCE(compute != nullptr && !kind.empty(), "a kernel lacks its function or its place");
  const auto own = std::ranges::find(ops_, name, [](const Op& op) { return op.info.schema.type; });
  const OpInfo& op = own == ops_.end() ? GetOpInfo(name) : own->info;
  SCULL_ENFORCE(op.traits.foreign, "op '", name, "' was not declared through the plug-in table");
  const KernelFunctions& functions =
      KeepForever(KernelFunctions{kind, {compute, data}, {prepare, data}, destroy});
  kernels_.push_back({name, EntryFor(functions, DataTypeFromNumber(dtype), op.at)});
}

void Declarations::Refuse(const char* message) {
  Fail(StatusCode::kInvalidArgument, TextOf(message, "the reason for refusing"));
}

void Declarations::NoteMistake() {
  if (!mistake_.empty()) return;
  try {
    const OpInfo* op = ops_.empty() ? nullptr : &ops_.back().info;
    RethrowWithContext(op ? StrCat("op '", op->schema.type, "' at ", op->at, ": ") : "");
  } catch (const std::exception& error) {
    mistake_ = error.what();
  }
}

void Declarations::Register(int status) {
  if (mistake_.empty() && status != 0) mistake_ = StrCat("its entry point returned ", status);
  for (Op& op : ops_) {
    const std::string type = op.info.schema.type;
    RegisterOp(std::move(op.info));
    if (!mistake_.empty()) NoteRegistrationError(type, mistake_);
  }
  SCULL_ENFORCE(mistake_.empty(), mistake_);
  for (const auto& [type, entry] : kernels_) detail::RegisterKernel(type.c_str(), entry);
  for (const Kernel& kernel : kernels_) GetOpInfo(kernel.type);  // it throws if they clash
}

Declarations::Op& Declarations::LastOp() {
  SCULL_ENFORCE(!ops_.empty(), "add_op must come first");
  return ops_.back();
}

const SlotSpec& Declarations::LastOutput() {
  SCULL_ENFORCE(!LastOp().info.schema.outputs.empty(), "add_output must come first");
  return LastOp().info.schema.outputs.back();
}

const SlotSpec& Declarations::InputNamed(const char* name) {
  const std::vector<SlotSpec>& inputs = LastOp().info.schema.inputs;
  const auto found = std::ranges::find(inputs, TextOf(name, "an input's name"), &SlotSpec::name);
  SCULL_ENFORCE(found != inputs.end(), "there is no input '", name, "'");
  return *found;
}

}  // namespace scull::plugins
