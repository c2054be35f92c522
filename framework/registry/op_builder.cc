#include "framework/registry/op_builder.h"

#include <algorithm>

#include "framework/registry/attr_checks.h"
#include "framework/registry/bound_op.h"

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

OpBuilder::OpBuilder(const char* type, const char* doc, bool pure, SourceLocation at) : at_(at) {
  schema_.type = type;
  schema_.doc = doc;
  schema_.pure = pure;
}

OpBuilder::~OpBuilder() = default;

OpBuilder& OpBuilder::Input(const char* name) {
  last_slot_ = &schema_.inputs.emplace_back(SlotSpec{name});
  return *this;
}

OpBuilder& OpBuilder::Output(const char* name) {
  last_slot_ = &schema_.outputs.emplace_back(SlotSpec{name});
  return *this;
}

OpBuilder& OpBuilder::Optional() {
  last_slot_->dispensable = true;
  return *this;
}

OpBuilder& OpBuilder::List() {
  last_slot_->duplicable = true;
  return *this;
}

OpBuilder& OpBuilder::OnHost() {
  last_slot_->use = SlotUse::kElementsOnHost;
  return *this;
}

OpBuilder& OpBuilder::ShapeOnly() {
  last_slot_->use = SlotUse::kShapeOnly;
  return *this;
}

OpBuilder& OpBuilder::AsVariable() {
  last_slot_->use = SlotUse::kVariable;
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
  // A kernel function's n-th attribute is then the schema's n-th.
  std::ranges::stable_partition(schema_.attrs, [](const AttrSpec& attr) { return !attr.for_rule; });
  return detail::RegisterOp(std::move(schema_), detail::NewOperator<DeclaredOp>, false, at_);
}

}  // namespace scull
