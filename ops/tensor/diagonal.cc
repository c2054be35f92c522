// Ops that read or write the diagonals of matrices.

#include <algorithm>

#include "ops/tensor/walk.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

Walk DiagonalOfInput(const ExecutionContext& context) {
  return DiagonalWalk(context.GetInputDim("Input"), context.Attr<int>("offset"),
                      context.Attr<int>("axis1"), context.Attr<int>("axis2"));
}

void DiagShape(InferShapeContext& context) {
  const DenseTensor& x = context.InputTensor("X");
  const int64_t offset = context.Attr<int>("offset");
  SCULL_ENFORCE_LE(x.rank(), 2, "rank of X");
  const int64_t side = x.numel() + std::abs(offset);
  context.SetOutputDim(
      "Out", x.rank() == 2 ? DiagonalWalk(x.dims(), offset, 0, 1).dims : DDim{side, side});
}

void DiagEmbedShape(InferShapeContext& context) {
  DDim dims = context.GetInputDim("Input");
  const int64_t side = dims.at(-1) + std::abs(context.Attr<int64_t>("offset"));
  const LongList given{context.Attr<int>("dim1"), context.Attr<int>("dim2")};
  const DDim axes = DistinctAxes(DDim::Filled(dims.size() + 1, 1), given);
  dims.erase(-1);
  dims.insert(std::min(axes[0], axes[1]), side);
  dims.insert(std::max(axes[0], axes[1]), side);
  context.SetOutputDim("Out", dims);
}

void FillDiagonalShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  const Walk diagonal = DiagonalWalk(x, context.Attr<int64_t>("offset"), context.Attr<int>("dim1"),
                                     context.Attr<int>("dim2"));
  SCULL_ENFORCE_EQ(context.InputTensor("Y").numel(), diagonal.dims.Product(), "elements in Y");
  context.SetOutputDim("Out", x);
}

void TraceShape(InferShapeContext& context) {
  const Walk walk = DiagonalOfInput(context);
  context.SetOutputDim("Out", walk.dims.Slice(0, walk.dims.size() - 1));
}

// Paddle 1.8 had other names. A later Paddle that saved the op again has added today's, and uses
// them.
void UpgradeTrace(OpDesc& op) {
  if (!op.attrs.contains("axis1")) op.RenameAttr("dim1", "axis1");
  if (!op.attrs.contains("axis2")) op.RenameAttr("dim2", "axis2");
}

void UpgradeDiag(OpDesc& op) { MoveSlot(op.inputs, "Diagonal", "X"); }

}  // namespace

Walk DiagonalWalk(const DDim& dims, int64_t offset, int64_t row_axis, int64_t column_axis) {
  const int64_t given[] = {row_axis, column_axis};
  const DDim axes = DistinctAxes(dims, given);
  offset = std::clamp(offset, -dims[axes[0]], dims[axes[1]]);
  const int64_t row = std::max<int64_t>(-offset, 0);
  const int64_t column = std::max<int64_t>(offset, 0);
  Walk walk(dims);
  walk.first = row * walk.strides[axes[0]] + column * walk.strides[axes[1]];
  const int64_t stride = walk.strides[axes[0]] + walk.strides[axes[1]];
  for (const int64_t axis : {std::max(axes[0], axes[1]), std::min(axes[0], axes[1])}) {
    walk.space.erase(axis);
    walk.strides.erase(axis);
  }
  walk.space.push_back(std::min(dims[axes[0]] - row, dims[axes[1]] - column));
  walk.strides.push_back(stride);
  walk.dims = walk.space;
  return walk;
}

// clang-format off
SCULL_PURE_OP(diagonal, "A diagonal of the matrices that axis1 and axis2 form, as the last axis.")
    .Input("Input")
    .Attr<int>("offset", 0)
    .Attr<int>("axis1", 0)
    .Attr<int>("axis2", 1)
    .Output("Out")
    .Shape(ShapeOfWalk<DiagonalOfInput>)
    .Pir();

SCULL_PURE_OP(trace, "The sum along a diagonal.")
    .Input("Input")
    .Attr<int>("offset", 0)
    .Attr<int>("axis1", 0)
    .Attr<int>("axis2", 1)
    .Output("Out").RankOf("Input", -2)
    .Shape(TraceShape)
    .Upgrade(UpgradeTrace)
    .Pir();

SCULL_PURE_OP(diag_v2, "A diagonal of a matrix, or the matrix that has a vector as that diagonal.")
    .Input("X")
    .Attr<int>("offset", 0)
    .Attr<float>("padding_value", 0)
    .Output("Out")
    .Shape(DiagShape)
    .Also("diag")
    .Upgrade(UpgradeDiag)
    .Pir({.name = "diag"});

SCULL_PURE_OP(diag_embed, "Matrices along dim1 and dim2 with Input's last axis as a diagonal.")
    .Input("Input")
    .Attr<int>("offset", 0)
    .Attr<int>("dim1", -2)
    .Attr<int>("dim2", -1)
    .Output("Out")
    .Shape(DiagEmbedShape)
    .Pir();

SCULL_PURE_OP(fill_diagonal_tensor, "X with Y on a diagonal of the matrices along dim1 and dim2.")
    .Input("X")
    .Input("Y")
    .Attr<int64_t>("offset", 0)
    .Attr<int>("dim1", 0)
    .Attr<int>("dim2", 1)
    .Output("Out")
    .AmendsInput()
    .Shape(FillDiagonalShape)
    .Pir();
// clang-format on

}  // namespace scull
