// Ops of recommenders, which search a tree of items or sum the embeddings of a history.

#include "framework/registry/op_builder.h"
#include "ops/sequence/sequence.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void ChildrenRule(InferShapeContext& c) {
  const DDim& info = IndexInput(c, "TreeInfo").dims();
  const int64_t children = c.Attr<int>("child_nums");
  SCULL_ENFORCE_EQ(info.size(), 2, "rank of TreeInfo");
  SCULL_ENFORCE_GE(info[1], 3 + children, "width of TreeInfo");
  DDim dims = IndexInput(c, "X").dims();
  dims.push_back(children);
  for (const char* slot : {"Child", "LeafMask"})
    c.SetOutputDim(slot, dims, c.Attr<DataType>("dtype"));
}

void BagRule(InferShapeContext& c) {
  const DenseTensor& ids = IndexInput(c, "Ids");
  const int64_t count = Sequences(ids, "Ids").count();
  SCULL_ENFORCE_EQ(c.InputTensor("W").rank(), 2, "rank of W");
  c.SetOutputDim("Out", {count, MultiplySizes(RowSize(ids), c.GetInputDim("W")[1])});
  c.SetOutputLoD("Out", {});
}

}  // namespace

// clang-format off
SCULL_PURE_OP(tdm_child,
              "The children of the nodes X, and which of them are items. A node's row of TreeInfo "
              "is its item, layer, parent and children, where 0 means none.")
    .Input("X")
    .Input("TreeInfo")
    .Attr<int>("child_nums").GreaterThan(0)
    .Attr<DataType>("dtype", DataType::kInt32).OneOf({DataType::kInt32, DataType::kInt64}).ForRule()
    .Output("Child").TypeOf("dtype").RankOf("X", 1)
    .Output("LeafMask").TypeOf("dtype").RankOf("X", 1)
    .KernelTypeFrom("dtype")
    .Shape(ChildrenRule)
    .Pir();

SCULL_PURE_OP(fused_embedding_seq_pool,
              "For each sequence and each column of Ids, the sum of those rows of W.")
    .Input("W")
    .Input("Ids")
    .Only("combiner", "sum")
    .Attr<int64_t>("padding_idx", -1)
    .Output("Out").OfRank(2)
    .Shape(BagRule);
// clang-format on

}  // namespace scull
