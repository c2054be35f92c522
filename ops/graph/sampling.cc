// Ops that choose some of the neighbours of each node. The graph is in compressed columns: the
// neighbours of node i are Row[Col_Ptr[i]] up to Row[Col_Ptr[i + 1]].

#include "framework/registry/op_builder.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void SetEdgeIds(InferShapeContext& c, const char* edges, const char* input, const char* output) {
  const bool is_wanted = c.Attr<bool>("return_eids");
  if (is_wanted) {
    SCULL_ENFORCE_EQ(IndexInput(c, input).numel(), c.InputTensor(edges).numel(), "size of ", input);
  }
  c.SetOutputDim(output, {is_wanted ? -1 : 0});
}

void NeighborsRule(InferShapeContext& c) {
  for (const char* slot : {"Row", "Col_Ptr"}) IndexInput(c, slot);
  c.SetOutputDim("Out", {-1});
  c.SetOutputDim("Out_Count", {IndexInput(c, "X").numel()}, DataType::kInt32);
  SetEdgeIds(c, "Row", "Eids", "Out_Eids");
}

void WeightedNeighborsRule(InferShapeContext& c) {
  for (const char* slot : {"row", "colptr"}) IndexInput(c, slot);
  SCULL_ENFORCE_EQ(c.InputTensor("edge_weight").numel(), c.InputTensor("row").numel(),
                   "size of edge_weight");
  c.SetOutputDim("out_neighbors", {-1});
  c.SetOutputDim("out_count", {IndexInput(c, "input_nodes").numel()}, DataType::kInt32);
  SetEdgeIds(c, "row", "eids", "out_eids");
}

void HopsRule(InferShapeContext& c) {
  for (const char* slot : {"Row", "Col_Ptr"}) IndexInput(c, slot);
  SCULL_ENFORCE(!c.Attr<Ints>("sample_sizes").empty(), "sample_sizes is empty");
  c.SetOutputDim("Out_Src", {-1, 1});
  c.SetOutputDim("Out_Dst", {-1, 1});
  c.SetOutputDim("Sample_Index", {-1});
  c.SetOutputDim("Reindex_X", {IndexInput(c, "X").numel()});
  SetEdgeIds(c, "Row", "Eids", "Out_Eids");
}

}  // namespace

// clang-format off
SCULL_OP(graph_sample_neighbors,
         "Up to sample_size different neighbours of each of X, or all if it is negative, and how "
         "many each has got.")
    .Input("Row")
    .Input("Col_Ptr")
    .Input("X")
    .Input("Eids").Optional()
    .Input("Perm_Buffer").Optional().ShapeOnly()  // working memory for Paddle's GPU kernel
    .Attr<int>("sample_size", -1)
    .Attr<bool>("return_eids", false)
    .Output("Out").OfRank(1)
    .Output("Out_Count").OfType(DataType::kInt32).OfRank(1)
    .Output("Out_Eids").Optional().OfRank(1)
    .Shape(NeighborsRule)
    .Pir();

SCULL_OP(weighted_sample_neighbors,
         "graph_sample_neighbors, where each draw takes an edge that is left as its weight says.")
    .Input("row")
    .Input("colptr")
    .Input("edge_weight")
    .Input("input_nodes")
    .Input("eids").Optional()
    .Attr<int>("sample_size", -1)
    .Attr<bool>("return_eids", false)
    .Output("out_neighbors").OfRank(1)
    .Output("out_count").OfType(DataType::kInt32).OfRank(1)
    .Output("out_eids").Optional().OfRank(1)
    .Shape(WeightedNeighborsRule)
    .Pir();

SCULL_OP(graph_khop_sampler,
         "graph_sample_neighbors once for each of sample_sizes, from the nodes that the last hop "
         "reached, and then graph_reindex.")
    .Input("Row")
    .Input("Col_Ptr")
    .Input("X")
    .Input("Eids").Optional()
    .Attr<IntList>("sample_sizes")
    .Attr<bool>("return_eids", false)
    .Output("Out_Src").OfRank(2)
    .Output("Out_Dst").OfRank(2)
    .Output("Sample_Index").OfRank(1)
    .Output("Reindex_X").OfRank(1)
    .Output("Out_Eids").Optional().OfRank(1)
    .Shape(HopsRule)
    .Pir();
// clang-format on

}  // namespace scull
