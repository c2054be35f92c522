#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "framework/registry/maker.h"
#include "framework/registry/operator.h"
#include "framework/registry/source_location.h"

namespace scull {

// Every op that this process knows. Registration happens before main, where nothing may throw, so
// a mistake in it (a name used twice, a kernel that does not fit its op) is thrown by the first
// call here that asks about that op.
class SCULL_API OpRegistry {
 public:
  static bool Has(std::string_view type);
  static const OpSchema& Schema(std::string_view type);
  static std::vector<std::string> Types();  // sorted, with older names and private _ops

  static std::unique_ptr<OperatorBase> CreateOp(const std::string& type,
                                                const VariableNameMap& inputs,
                                                const VariableNameMap& outputs,
                                                const AttributeMap& attrs = {});
  static std::unique_ptr<OperatorBase> CreateOp(OpDesc op, Origin origin);
  // From an OpDesc message, binary or text. The op may touch no file until it is granted some.
  static std::unique_ptr<OperatorBase> CreateOp(std::string_view serialized);
};

// Accepted by REGISTER_OPERATOR so that Paddle's ops compile. There is no training.
template <typename...>
struct EmptyGradOpMaker {};

namespace detail {

using OperatorFactory = std::unique_ptr<OperatorBase> (*)(const OpDesc&);

SCULL_API bool RegisterOp(OpSchema schema, OperatorFactory factory, bool has_run_impl,
                          SourceLocation at);
SCULL_API bool RegisterOpClass(const char* type, OpProtoAndCheckerMaker* maker,
                               OperatorFactory factory, bool has_run_impl, SourceLocation at);

template <typename Op>
std::unique_ptr<OperatorBase> NewOperator(const OpDesc& op) {
  return std::make_unique<Op>(op.type, op.inputs, op.outputs, op.attrs);
}

template <typename Op, typename Maker = void, typename... NoGradient>
bool RegisterOperator(const char* type, SourceLocation at) {
  constexpr bool kHasRunImpl = !std::is_base_of_v<OperatorWithKernel, Op>;
  if constexpr (std::is_base_of_v<OpProtoAndCheckerMaker, Maker>) {
    Maker maker;
    return RegisterOpClass(type, &maker, NewOperator<Op>, kHasRunImpl, at);
  } else {
    static_assert(kHasRunImpl, "an OperatorWithKernel needs a maker");
    return RegisterOpClass(type, nullptr, NewOperator<Op>, kHasRunImpl, at);
  }
}

}  // namespace detail
}  // namespace scull

// REGISTER_OPERATOR(my_op, MyOp, MyOpMaker);
#define REGISTER_OPERATOR(type, ...) \
  SCULL_AT_START_UP = ::scull::detail::RegisterOperator<__VA_ARGS__>(#type, SCULL_HERE)
