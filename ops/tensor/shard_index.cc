#include "framework/registry/op_builder.h"
#include "ops/rules.h"

namespace scull {
namespace {

void ShardRule(InferShapeContext& c) {
  SCULL_ENFORCE_LT(c.Attr<int>("shard_id"), c.Attr<int>("nshards"), "shard_id");
  SameAsX(c);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(shard_index,
              "Cuts [0, index_num) into equal shards, and gives the place of each of X in one of "
              "them, or ignore_value if it is in another.")
    .Input("X")
    .Attr<int>("index_num").GreaterThan(0)
    .Attr<int>("nshards").GreaterThan(0)
    .Attr<int>("shard_id").AtLeast(0)
    .Attr<int>("ignore_value", -1)
    .Output("Out").RankOf("X")
    .Shape(ShardRule)
    .Pir();
// clang-format on

}  // namespace scull
