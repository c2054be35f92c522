// Ops that read a tensor at indices which are themselves data. A negative index counts from the
// end, except in an embedding and in multiplex.

#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void GatherShape(InferShapeContext& context) {
  DDim dims = context.GetInputDim("X");
  const DenseTensor& index = IndexInput(context, "Index");
  const int axis = dims.Axis(context.Attr<int>("axis"));
  SCULL_ENFORCE(index.rank() <= 1 || (index.rank() == 2 && index.dims()[1] == 1),
                "Index must be a number, a vector or a column");
  dims[axis] = index.numel();
  if (index.rank() == 0) dims.erase(axis);
  context.SetOutputDim("Out", dims);
}

int GatheredRank(const TypeContext& context) {
  const int rank = context.Input("X").rank, index = context.Input("Index").rank;
  return rank < 1 || index < 0 ? ValueType::kUnknownRank : rank - (index == 0 ? 1 : 0);
}

void GatherNdShape(InferShapeContext& context) {
  context.SetOutputDim("Out",
                       RowsAt(context.GetInputDim("X"), IndexInput(context, "Index").dims()));
}

void TakeAlongAxisShape(InferShapeContext& context) {
  const DDim& index = IndexInput(context, "Index").dims();
  CheckAlongAxis(context.GetInputDim("Input"), index, context.Attr<int>("Axis"));
  context.SetOutputDim("Result", index);
}

void EmbeddingShape(InferShapeContext& context) {
  const DDim& table = context.GetInputDim("W");
  SCULL_ENFORCE_EQ(table.size(), 2, "rank of W");
  DDim dims = IndexInput(context, "Ids").dims();
  if (context.op().Type() == "lookup_table") {
    SCULL_ENFORCE_EQ(dims.at(-1), 1, "size of the last axis of Ids");
    dims.erase(-1);
  }
  dims.push_back(table[1]);
  context.SetOutputDim("Out", dims);
}

void MultiplexShape(InferShapeContext& context) {
  const InputList inputs = context.Inputs("X");
  CheckAlike(inputs);
  DDim dims = inputs[0].dims();
  const int64_t rows = IndexInput(context, "Ids").numel();
  SCULL_ENFORCE_LE(rows, dims.at(0), "number of Ids");
  dims[0] = rows;
  context.SetOutputDim("Out", dims);
}

void RepeatShape(InferShapeContext& context) {
  DDim dims = context.GetInputDim("X");
  int64_t& size = dims[dims.Axis(context.Attr<int>("dim"))];
  if (context.HasInput("RepeatsTensor")) {
    const int64_t count = IndexInput(context, "RepeatsTensor").numel();
    SCULL_ENFORCE(count == size || count == 1, count, " repeats are given for ", size, " elements");
    size = -1;
  } else {
    SCULL_ENFORCE_GE(context.Attr<int>("Repeats"), 0, "Repeats");
    size = MultiplySizes(size, context.Attr<int>("Repeats"));
  }
  context.SetOutputDim("Out", dims);
}

void MaskedSelectShape(InferShapeContext& context) {
  SCULL_ENFORCE_EQ(context.InputTensor("Mask").dtype(), DataType::kBool, "dtype of Mask");
  BroadcastShape(context.GetInputDim("X"), context.GetInputDim("Mask"));
  context.SetOutputDim("Y", {-1});
}

void NonzeroShape(InferShapeContext& context) {
  context.SetOutputDim("Out", {-1, context.GetInputDim("Condition").size()}, DataType::kInt64);
}

void UpgradeIndexSample(OpDesc& op) {
  if (op.type != "index_sample") return;
  MoveSlot(op.inputs, "X", "Input");
  MoveSlot(op.outputs, "Out", "Result");
  op.attrs["Axis"] = 1;
}

// clang-format off
void Embedding(OpBuilder& op) {
  op.Input("W")
    .Input("Ids")
    .Attr<int64_t>("padding_idx", -1)
    .Output("Out")
    .Shape(EmbeddingShape);
}
// clang-format on

}  // namespace

// clang-format off
SCULL_PURE_OP(gather, "The positions along `axis` of X that Index lists.")
    .Input("X")
    .Input("Index")
    .Attr<int>("axis", 0).OrInput("Axis")
    .Output("Out").OfRank(GatheredRank)
    .Shape(GatherShape)
    .Also("index_select")
    .Upgrade([](OpDesc& op) { op.RenameAttr("dim", "axis"); })
    .Pir({.operands = "X, Index, axis"})
    .Pir({.name = "index_select"});

SCULL_PURE_OP(gather_nd, "The parts of X whose leading coordinates are the rows of Index.")
    .Input("X")
    .Input("Index")
    .Output("Out")
    .Shape(GatherNdShape)
    .Pir();

SCULL_PURE_OP(take_along_axis, "Input at each position of Index, which replaces coordinate Axis.")
    .Input("Input")
    .Input("Index")
    .Attr<int>("Axis")
    .Output("Result").RankOf("Index")
    .Shape(TakeAlongAxisShape)
    .Also("index_sample")
    .Upgrade(UpgradeIndexSample)
    .Pir({.renamed = "axis=Axis"})
    .Pir({.name = "index_sample", .adjust = [](OpDesc& op) { op.attrs["Axis"] = 1; }});

SCULL_PURE_OP(lookup_table_v2, "The row of W for each of Ids, and zeros for padding_idx.")
    .With(Embedding).RankOf("Ids", 1)
    .Pir({.name = "embedding", .operands = "Ids, W"})
    .Pir({.name = "embedding_with_scaled_gradient", .operands = "Ids, W"});

SCULL_PURE_OP(lookup_table, "lookup_table_v2 for Ids whose last axis has size 1, which it replaces.")
    .With(Embedding).RankOf("Ids")
    .Pir();

SCULL_PURE_OP(multiplex, "Row i of Out is row i of the tensor X[Ids[i]].")
    .Input("X").List()
    .Input("Ids")
    .Output("Out")
    .Shape(MultiplexShape)
    .Pir();

SCULL_PURE_OP(repeat_interleave, "X with each position along `dim` repeated.")
    .Input("X")
    .Input("RepeatsTensor").Optional().OnHost()
    .Attr<int>("Repeats", 0)
    .Attr<int>("dim", 0)
    .Output("Out").RankOf("X")
    .Shape(RepeatShape)
    .Pir({.operands = "X", .renamed = "repeats=Repeats, axis=dim"})
    .Pir({.name = "repeat_interleave_with_tensor_index", .renamed = "axis=dim"});

SCULL_PURE_OP(masked_select, "The elements of X where Mask is true, as a vector.")
    .Input("X")
    .Input("Mask")
    .Output("Y").OfRank(1)
    .Shape(MaskedSelectShape)
    .Pir();

SCULL_PURE_OP(where_index, "One row of coordinates for each element of Condition that is not 0.")
    .Input("Condition")
    .Output("Out").OfType(DataType::kInt64).OfRank(2)
    .Shape(NonzeroShape).Stepwise()
    .Pir({.name = "nonzero"});
// clang-format on

}  // namespace scull
