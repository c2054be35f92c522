#include "framework/registry/op_builder.h"

#include <algorithm>

#include "framework/registry/attr_checks.h"
#include "framework/registry/bound_op.h"
#include "framework/registry/op_table.h"

namespace scull {
namespace {

// The operator behind every op that has no class of its own.
class DeclaredOp final : public OperatorWithKernel {
 public:
  using OperatorWithKernel::OperatorWithKernel;

  void InferShape(InferShapeContext* context) const override {
    if (schema_.shape_rule) schema_.shape_rule(*context);
  }
  KernelKey GetExpectedKernelType(const ExecutionContext& context) const override {
    return {DefaultKernelType(schema_, context), context.GetPlace()};
  }

 private:
  const OpSchema& schema_ = OpRegistry::Schema(Type());  // looked up once, not at each new shape
};

}  // namespace

struct OpBuilder::State {
  SlotSpec* last_slot = nullptr;
  OpTraits traits;
  bool has_only_traits = false;

  detail::OutputTraits& LastOutput(const OpSchema& schema) {
    return traits.outputs[schema.outputs.empty() ? "" : schema.outputs.back().name];
  }
};

OpBuilder::OpBuilder(const char* type, const char* doc, bool pure, SourceLocation at)
    : state_(std::make_unique<State>()), at_(at) {
  schema_.type = type;
  schema_.doc = doc;
  schema_.pure = pure;
}

OpBuilder::OpBuilder(const char* registered_type, SourceLocation at)
    : OpBuilder(registered_type, "", false, at) {
  state_->has_only_traits = true;
}

OpBuilder::~OpBuilder() = default;

OpBuilder& OpBuilder::Input(const char* name) {
  state_->last_slot = &schema_.inputs.emplace_back(SlotSpec{name});
  return *this;
}

OpBuilder& OpBuilder::Output(const char* name) {
  state_->last_slot = &schema_.outputs.emplace_back(SlotSpec{name});
  return *this;
}

OpBuilder& OpBuilder::Optional() {
  state_->last_slot->dispensable = true;
  return *this;
}

OpBuilder& OpBuilder::List() {
  state_->last_slot->duplicable = true;
  return *this;
}

OpBuilder& OpBuilder::OnHost() {
  state_->last_slot->use = SlotUse::kElementsOnHost;
  return *this;
}

OpBuilder& OpBuilder::ShapeOnly() {
  state_->last_slot->use = SlotUse::kShapeOnly;
  return *this;
}

OpBuilder& OpBuilder::AsVariable() {
  state_->last_slot->use = SlotUse::kVariable;
  return *this;
}

OpBuilder& OpBuilder::ForTraining(const char* output, const char* same_as_input) {
  schema_.training_outputs.push_back({output, same_as_input});
  return *this;
}

OpBuilder& OpBuilder::AddAttr(const char* name, AttrType type) {
  schema_.attrs.push_back({name, type});
  return *this;
}

OpBuilder& OpBuilder::SetDefault(const Attribute& value) {
  schema_.attrs.back().default_value = value;
  return *this;
}

OpBuilder& OpBuilder::OrInput(const char* slot) {
  schema_.attrs.back().tensor_slots.emplace_back(slot);
  return *this;
}

OpBuilder& OpBuilder::OneOf(std::initializer_list<Attribute> allowed) {
  schema_.attrs.back().checks.push_back(detail::OneOf(allowed));
  return *this;
}

OpBuilder& OpBuilder::GreaterThan(double bound) {
  schema_.attrs.back().checks.push_back(detail::GreaterThan(bound));
  return *this;
}

OpBuilder& OpBuilder::AtLeast(double bound) {
  schema_.attrs.back().checks.push_back(detail::AtLeast(bound));
  return *this;
}

OpBuilder& OpBuilder::Check(void (*check)(const Attribute&)) {
  schema_.attrs.back().checks.emplace_back(check);
  return *this;
}

OpBuilder& OpBuilder::ForRule() {
  schema_.attrs.back().for_rule = true;
  return *this;
}

OpBuilder& OpBuilder::Only(const char* name, const Attribute& value) {
  return AddAttr(name, value.type()).SetDefault(value).OneOf({value}).ForRule();
}

OpBuilder& OpBuilder::Shape(void (*rule)(InferShapeContext&)) {
  schema_.shape_rule = rule;
  return *this;
}

OpBuilder& OpBuilder::Flops(double (*count)(const ExecutionContext&)) {
  schema_.flops = count;
  return *this;
}

OpBuilder& OpBuilder::KernelTypeFrom(const char* input_or_attr) {
  schema_.kernel_type_from = input_or_attr;
  return *this;
}

OpBuilder& OpBuilder::RunsOnHost() {
  schema_.runs_on_host = true;
  return *this;
}

OpBuilder& OpBuilder::AmendsInput() {
  schema_.amends_input = true;
  return *this;
}

OpBuilder& OpBuilder::OfType(DataType dtype) {
  state_->LastOutput(schema_).dtype = {.value = dtype};
  return *this;
}

OpBuilder& OpBuilder::TypeOf(const char* input_or_attr) {
  state_->LastOutput(schema_).dtype = {.source = input_or_attr};
  return *this;
}

OpBuilder& OpBuilder::OfType(DataType (*rule)(const TypeContext&)) {
  state_->LastOutput(schema_).dtype = {.function = rule};
  return *this;
}

OpBuilder& OpBuilder::OfRank(int rank) {
  state_->LastOutput(schema_).rank = {.value = rank};
  return *this;
}

OpBuilder& OpBuilder::RankOf(const char* input_or_list_attr, int more) {
  state_->LastOutput(schema_).rank = {.source = input_or_list_attr, .value = more};
  return *this;
}

OpBuilder& OpBuilder::OfRank(int (*rule)(const TypeContext&)) {
  state_->LastOutput(schema_).rank = {.function = rule};
  return *this;
}

OpBuilder& OpBuilder::Elementwise(Condition when) {
  traits().elementwise = {true, when};
  return *this;
}

OpBuilder& OpBuilder::LayoutAgnostic(Condition when) {
  traits().layout_agnostic = {true, when};
  return *this;
}

OpBuilder& OpBuilder::Commutative(Condition when) {
  traits().commutative = {true, when};
  return *this;
}

OpBuilder& OpBuilder::Stepwise(Condition when) {
  traits().stepwise = {true, when};
  return *this;
}

OpBuilder& OpBuilder::Inexact() {
  traits().inexact = {true};
  return *this;
}

OpBuilder& OpBuilder::IsAxis() {
  traits().axis_attr = schema_.attrs.back().name;
  return *this;
}

OpBuilder& OpBuilder::IsLayout() {
  traits().layout_attr = schema_.attrs.back().name;
  return *this;
}

OpBuilder& OpBuilder::BuiltIn() {
  traits().is_built_in = true;
  return *this;
}

OpTraits& OpBuilder::traits() { return state_->traits; }
const SlotSpec& OpBuilder::last_slot() const { return *state_->last_slot; }

OpBuilder& OpBuilder::Also(const char* older_type) {
  schema_.older_types.emplace_back(older_type);
  return *this;
}

OpBuilder& OpBuilder::Upgrade(void (*rewrite)(OpDesc&)) {
  schema_.upgrade = rewrite;
  return *this;
}

OpBuilder& OpBuilder::Pir(const PirSpelling& spelling) {
  schema_.pir.push_back(spelling);
  return *this;
}

OpBuilder& OpBuilder::With(void (*family)(OpBuilder&)) {
  family(*this);
  return *this;
}

OpBuilder::operator bool() {
  if (state_->has_only_traits) return SetTraits(schema_.type, std::move(traits()), at_);
  // A kernel function's n-th attribute is then the schema's n-th.
  std::ranges::stable_partition(schema_.attrs, [](const AttrSpec& attr) { return !attr.for_rule; });
  return RegisterOp(
      {std::move(schema_), detail::NewOperator<DeclaredOp>, at_, std::move(traits())});
}

}  // namespace scull
