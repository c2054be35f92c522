#pragma once

#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "framework/registry/execution_context.h"
#include "framework/registry/schema.h"
#include "framework/registry/source_location.h"

namespace scull {

// Declares an op in one expression:
//
//   SCULL_PURE_OP(clip, "Limits X to [min, max].")
//       .Input("X")
//       .Attr<float>("min").OrInput("Min")
//       .Attr<float>("max").OrInput("Max")
//       .Output("Out")
//       .Shape(SameAsX)
//       .Pir({.operands = "X, min, max"});
//
// A kernel function takes the inputs, the attributes and the outputs, each in the order given here.
class OpBuilder {
 public:
  OpBuilder(const char* type, const char* doc, bool pure, SourceLocation at);
  OpBuilder(const OpBuilder&) = delete;
  OpBuilder& operator=(const OpBuilder&) = delete;
  ~OpBuilder();

  OpBuilder& Input(const char* name);
  OpBuilder& Output(const char* name);
  // These describe the slot added last.
  OpBuilder& Optional();
  OpBuilder& List();
  OpBuilder& OnHost();  // see SlotUse
  OpBuilder& ShapeOnly();
  OpBuilder& AsVariable();
  // Paddle wants it and inference does not: accepted, and never computed.
  OpBuilder& ForTraining(const char* output, const char* same_as_input = "");

  // T is the type that Paddle's legacy format stores. Without a default it is required.
  template <typename T>
  OpBuilder& Attr(const char* name) {
    static_assert(kAttrTypeOf<T> != AttrType::kUnknown, "not an attribute type");
    return AddAttr(name, kAttrTypeOf<T>);
  }
  template <typename T>
  OpBuilder& Attr(const char* name, const std::type_identity_t<T>& default_value) {
    return Attr<T>(name).SetDefault(Attribute(default_value));
  }
  // These describe the attribute added last.
  OpBuilder& OrInput(const char* slot);  // one tensor, or a list of them; the first one given wins
  OpBuilder& OneOf(std::initializer_list<Attribute> allowed);
  OpBuilder& GreaterThan(double bound);
  OpBuilder& AtLeast(double bound);
  OpBuilder& Check(void (*check)(const Attribute&));
  OpBuilder& ForRule();  // only the shape rule needs it, so kernel functions do not take it
  // An attribute of which only this value is implemented.
  OpBuilder& Only(const char* name, const Attribute& value);

  OpBuilder& Shape(void (*rule)(InferShapeContext&));
  OpBuilder& Flops(double (*count)(const ExecutionContext&));  // for the profile
  OpBuilder& KernelTypeFrom(const char* input_or_attr);
  OpBuilder& RunsOnHost();
  // For a pure op whose first output is its first input with a few elements changed. If nothing
  // else needs that input, the output already has its buffer when the kernel starts.
  OpBuilder& AmendsInput();

  // Another type that means this op, once `Upgrade` has rewritten what differs.
  OpBuilder& Also(const char* older_type);
  // Runs before every check and still sees the older type, so it must be harmless when repeated.
  OpBuilder& Upgrade(void (*rewrite)(OpDesc&));
  OpBuilder& Pir(const PirSpelling& spelling = {});

  // Applies what a family of ops has in common.
  OpBuilder& With(void (*family)(OpBuilder&));

  // Registers the op.
  operator bool();

 private:
  OpBuilder& AddAttr(const char* name, AttrType type);
  OpBuilder& SetDefault(const Attribute& value);

  OpSchema schema_;
  SlotSpec* last_slot_ = nullptr;
  SourceLocation at_;
};

}  // namespace scull

#define SCULL_OP(type, doc) SCULL_AT_START_UP = ::scull::OpBuilder(#type, doc, false, SCULL_HERE)

// An op that passes may fold, remove or reorder: it has no effect but its outputs, and these depend
// only on its arguments. Its kernel is not called when all of its outputs are empty.
#define SCULL_PURE_OP(type, doc) \
  SCULL_AT_START_UP = ::scull::OpBuilder(#type, doc, true, SCULL_HERE)
