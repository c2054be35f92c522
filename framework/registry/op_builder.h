#pragma once

#include <initializer_list>
#include <memory>
#include <string_view>
#include <type_traits>

#include "framework/registry/execution_context.h"
#include "framework/registry/schema.h"
#include "framework/registry/source_location.h"
#include "framework/registry/value_type.h"

namespace scull {
namespace detail {
struct OpTraits;
}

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
class SCULL_API OpBuilder {
 public:
  OpBuilder(const char* type, const char* doc, bool pure, SourceLocation at);
  OpBuilder(const char* registered_type, SourceLocation at);  // see SCULL_OP_TRAITS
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

  // What is certain about the output added last, which lets the ops after it take tuned kernels.
  OpBuilder& OfType(DataType dtype);
  OpBuilder& TypeOf(const char* input_or_attr);  // if it is not given, that of the first input
  OpBuilder& OfType(DataType (*rule)(const TypeContext&));
  OpBuilder& OfRank(int rank);
  OpBuilder& RankOf(const char* input_or_list_attr, int more = 0);  // a list's is its length
  OpBuilder& OfRank(int (*rule)(const TypeContext&));

  // Each of these traits holds always, or for the uses of the op that `when` accepts.
  using Condition = bool (*)(const OpDesc&);
  // Each element of the first output depends only on that position of the inputs, which broadcast.
  // Unless the output says otherwise, it has the kernel's dtype and the inputs' highest rank.
  OpBuilder& Elementwise(Condition when = nullptr);
  // Reordering the axes of the first input reorders those of the first output, and changes nothing
  // else, once the attribute that IsAxis or IsLayout marks has been adjusted.
  OpBuilder& LayoutAgnostic(Condition when = nullptr);
  OpBuilder& Commutative(Condition when = nullptr);  // in its first two inputs
  // The last bit of an input can change the result by a whole step, as in `floor`.
  OpBuilder& Stepwise(Condition when = nullptr);
  // No program could count on exact inputs giving an exact result, as in `softmax`.
  OpBuilder& Inexact();
  // These describe the attribute added last.
  OpBuilder& IsAxis();    // of the first input
  OpBuilder& IsLayout();  // "NCHW" or "NHWC"

  // Another type that means this op, once `Upgrade` has rewritten what differs.
  OpBuilder& Also(const char* older_type);
  // Runs before every check and still sees the older type, so it must be harmless when repeated.
  OpBuilder& Upgrade(void (*rewrite)(OpDesc&));
  OpBuilder& Pir(const PirSpelling& spelling = {});

  // Applies what a family of ops has in common.
  OpBuilder& With(void (*family)(OpBuilder&));

  // Registers the op.
  operator bool();

  // Not for users.
  OpBuilder& BuiltIn();
  detail::OpTraits& traits();
  const SlotSpec& last_slot() const;

 private:
  struct State;

  OpBuilder& AddAttr(const char* name, AttrType type);
  OpBuilder& SetDefault(const Attribute& value);

  OpSchema schema_;
  std::unique_ptr<State> state_;  // compiled programs know the size of a builder
  SourceLocation at_;
};

}  // namespace scull

#ifdef SCULL_BUILT_IN_OPS
#define SCULL_DECLARE(...) SCULL_AT_START_UP = ::scull::OpBuilder(__VA_ARGS__, SCULL_HERE).BuiltIn()
#else
#define SCULL_DECLARE(...) SCULL_AT_START_UP = ::scull::OpBuilder(__VA_ARGS__, SCULL_HERE)
#endif

#define SCULL_OP(type, doc) SCULL_DECLARE(#type, doc, false)

// An op that passes may fold, remove or reorder: it has no effect but its outputs, and these depend
// only on its arguments. Its kernel is not called when all of its outputs are empty.
#define SCULL_PURE_OP(type, doc) SCULL_DECLARE(#type, doc, true)

// Gives types and traits to an op that REGISTER_OPERATOR has just registered:
//
//   SCULL_OP_TRAITS(my_op).Output("Out").TypeOf("X").RankOf("X");
#define SCULL_OP_TRAITS(type) SCULL_DECLARE(#type)
