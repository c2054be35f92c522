// Ops that give a copy of a tensor with changes at indices which are themselves data. Where indices
// repeat, the changes apply in order.

#include "ops/rules.h"
#include "ops/sequence/sequence.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

const DDim& CheckedUpdates(const ExecutionContext& context, const char* target, const char* slot) {
  const DenseTensor& updates = context.InputTensor(slot);
  SCULL_ENFORCE_EQ(updates.dtype(), context.InputTensor(target).dtype(), "dtype of ", slot);
  return updates.dims();
}

void ScatterShape(InferShapeContext& context) {
  const DenseTensor& ids = IndexInput(context, "Ids");
  SCULL_ENFORCE(ids.rank() <= 1 || (ids.rank() == 2 && ids.dims()[1] == 1),
                "Ids must be a number, a vector or a column");
  DDim expected = context.GetInputDim("X");
  DDim updates = CheckedUpdates(context, "X", "Updates");
  if (ids.rank() == 0 && updates.size() < expected.size()) updates.insert(0, 1);
  SCULL_ENFORCE_GE(updates.at(0), ids.numel(), "rows of Updates");
  expected[expected.Axis(0)] = updates[0];
  SCULL_ENFORCE_EQ(updates, expected, "shape of Updates");
  SameAsX(context);
}

void ScatterNdShape(InferShapeContext& context) {
  const DDim expected = RowsAt(context.GetInputDim("X"), IndexInput(context, "Index").dims());
  SCULL_ENFORCE_EQ(CheckedUpdates(context, "X", "Updates"), expected, "shape of Updates");
  SameAsX(context);
}

void SequenceScatterShape(InferShapeContext& context) {
  const DenseTensor& ids = IndexInput(context, "Ids");
  SCULL_ENFORCE_EQ(context.GetInputDim("X").at(0), Sequences(ids, "Ids").count(), "rows of X");
  SCULL_ENFORCE_EQ(RowSize(ids), 1, "elements in a row of Ids");
  SCULL_ENFORCE_EQ(CheckedUpdates(context, "X", "Updates"), ids.dims(), "shape of Updates");
  SameAsX(context);
  context.SetOutputLoD("Out", {});
}

void IndexAddShape(InferShapeContext& context) {
  DDim expected = context.GetInputDim("X");
  expected[expected.Axis(context.Attr<int>("axis"))] = IndexInput(context, "Index").numel();
  SCULL_ENFORCE_EQ(CheckedUpdates(context, "X", "AddValue"), expected, "shape of AddValue");
  SameAsX(context);
}

void PutAlongAxisShape(InferShapeContext& context) {
  const DDim& index = IndexInput(context, "Index").dims();
  const DDim& value = CheckedUpdates(context, "Input", "Value");
  CheckAlongAxis(context.GetInputDim("Input"), index, context.Attr<int>("Axis"));
  SCULL_ENFORCE_EQ(value.size(), index.size(), "rank of Value");
  for (int axis = 0; axis < index.size(); ++axis) {
    SCULL_ENFORCE_GE(value[axis], index[axis], "size of axis ", axis, " of Value");
  }
  context.SetOutputDim("Result", context.GetInputDim("Input"));
}

// How many positions a mask chooses is data, so the kernel checks the value's shape.
void IndexPutShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("x");
  CheckedUpdates(context, "x", "value");
  int axis = 0;
  for (const DenseTensor& index : context.Inputs("indices")) {
    const bool is_mask = index.dtype() == DataType::kBool;
    const int end = axis + (is_mask ? index.rank() : 1);
    SCULL_ENFORCE_LE(end, x.size(), "number of indexed axes");
    if (is_mask) SCULL_ENFORCE_EQ(index.dims(), x.Slice(axis, end), "shape of a mask");
    axis = end;
  }
  context.SetOutputDim("out", x);
}

// Paddle 2 rounds a mean of integers towards zero, and Paddle 3 downwards.
void FloorMean(OpDesc& op) { op.attrs["floor_mean"] = true; }

}  // namespace

// clang-format off
SCULL_PURE_OP(scatter, "X with the rows that Ids lists replaced by Updates, or by their sums.")
    .Input("X")
    .Input("Ids")
    .Input("Updates")
    .Attr<bool>("overwrite", true)
    .Output("Out").RankOf("X")
    .AmendsInput()
    .Shape(ScatterShape)
    .Pir();

SCULL_PURE_OP(scatter_nd_add, "X plus Updates at the leading coordinates in the rows of Index.")
    .Input("X")
    .Input("Index")
    .Input("Updates")
    .Output("Out").RankOf("X")
    .AmendsInput()
    .Shape(ScatterNdShape)
    .Pir();

SCULL_PURE_OP(sequence_scatter, "X plus Updates, in row i at the positions in sequence i of Ids.")
    .Input("X")
    .Input("Ids")
    .Input("Updates")
    .Output("Out")
    .AmendsInput()
    .Shape(SequenceScatterShape);

SCULL_PURE_OP(index_add, "X plus AddValue at the positions along `axis` that Index lists.")
    .Input("X")
    .Input("Index")
    .Input("AddValue")
    .Attr<int>("axis", 0)
    .Output("Out").RankOf("X")
    .AmendsInput()
    .Shape(IndexAddShape)
    .Pir();

SCULL_PURE_OP(put_along_axis, "Input with Value merged in where take_along_axis would read.")
    .Input("Input")
    .Input("Index")
    .Input("Value")
    .Attr<int>("Axis")
    .Attr<std::string>("Reduce", "assign")
        .OneOf({"assign", "add", "mul", "multiply", "mean", "amin", "amax"})
    .Attr<bool>("Include_self", true)
    .Attr<bool>("floor_mean", false)
    .Output("Result").RankOf("Input")
    .AmendsInput()
    .Shape(PutAlongAxisShape)
    .Pir({.renamed = "axis=Axis, reduce=Reduce, include_self=Include_self", .adjust = FloorMean});

SCULL_PURE_OP(index_put, "x after x[indices] = value, or += value. An index is integers or a mask.")
    .Input("x")
    .Input("indices").List()
    .Input("value")
    .Attr<bool>("accumulate", false)
    .Output("out").RankOf("x")
    .AmendsInput()
    .Shape(IndexPutShape)
    .Pir();
// clang-format on

}  // namespace scull
