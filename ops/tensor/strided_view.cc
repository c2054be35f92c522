#include "framework/registry/op_builder.h"
#include "ops/tensor/walk.h"

namespace scull {

Walk StridedViewWalk(const ExecutionContext& context) {
  Walk walk{DDim(context.Attr<Ints>("dims"))};
  walk.strides = DDim(context.Attr<Ints>("strides"));
  walk.first = context.Attr<int64_t>("first");
  return walk;
}

// clang-format off
SCULL_PURE_OP(_strided_view, "The elements of another library's array, which lies within X.")
    .Input("X")
    .Attr<LongList>("dims")
    .Attr<LongList>("strides")
    .Attr<int64_t>("first")
    .Output("Out").RankOf("dims")
    .Shape(ShapeOfWalk<StridedViewWalk>);
// clang-format on

}  // namespace scull
