// _append(X list of two) -> Out
//   `concat`, for a first tensor that is the result of this op's last call. If the axes before
//   `axis` have size 1, it writes only the second tensor, into room that it left behind the first.

#include "framework/registry/op_builder.h"
#include "framework/registry/op_registry.h"
#include "framework/registry/op_traits.h"

namespace scull::fused {

// clang-format off
SCULL_PURE_OP(_append, "A growing tensor, with another joined to it along `axis`.")
    .Input("X").List()
    .Attr<int>("axis")
    .Output("Out").RankOf("X")
    .With([](OpBuilder& op) { op.traits().may_return_view = true; })
    .Shape([](InferShapeContext& c) { OpRegistry::Schema("concat").shape_rule(c); });
// clang-format on

}  // namespace scull::fused
