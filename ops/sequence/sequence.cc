// Ops on batches of sequences of unequal length, which a LoD cuts out of the rows of one tensor.

#include "ops/sequence/sequence.h"

#include <algorithm>

#include "framework/core/limits.h"
#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void PoolRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("X");
  c.SetOutputDim("Out", WithRows(x.dims(), Sequences(x, "X").count()));
  c.SetOutputLoD("Out", LoD(x.lod().begin(), x.lod().end() - 1));
}

void SoftmaxRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("X");
  Sequences(x, "X");
  SCULL_ENFORCE_EQ(RowSize(x), 1, "elements in a row of X");
  c.SetOutputDim("Out", x.dims());
}

void ConvRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("X");
  const DDim& filter = c.GetInputDim("Filter");
  Sequences(x, "X");
  SCULL_ENFORCE(x.rank() == 2 && filter.size() == 2, "X and Filter must be matrices");
  const DDim context = {c.Attr<int>("contextLength"), x.dims()[1]};
  SCULL_ENFORCE_EQ(filter[0], context.Product(), "rows of Filter");
  c.SetOutputDim("Out", {x.dims()[0], filter[1]});
}

void Im2SequenceRule(InferShapeContext& c) {
  const DDim& x = c.GetInputDim("X");
  const Ints kernels = c.Attr<Ints>("kernels"), strides = c.Attr<Ints>("strides");
  const Ints paddings = c.Attr<Ints>("paddings");
  SCULL_ENFORCE_EQ(x.size(), 4, "rank of X");
  SCULL_ENFORCE(kernels.size() == 2 && strides.size() == 2 && paddings.size() == 4,
                "kernels, strides and paddings must have 2, 2 and 4 numbers");
  DDim patches = {x[0]};
  for (const int axis : {0, 1}) {
    const int64_t padded = x[2 + axis] + paddings[axis] + paddings[2 + axis];
    SCULL_ENFORCE_LE(kernels[axis], padded, "size of a patch");
    patches.push_back((padded - kernels[axis]) / strides[axis] + 1);
  }
  const int64_t rows = patches.Product();
  CheckSequenceCount(c, x[0]);
  std::vector<size_t> offsets = {0};
  for (int64_t image = 0; image < x[0]; ++image) offsets.push_back(offsets.back() + rows / x[0]);
  SetSequences(c, {0, DDim{x[1], kernels[0], kernels[1]}.Product()}, std::move(offsets));
}

}  // namespace

DDim WithRows(DDim dims, int64_t rows) {
  dims[dims.Axis(0)] = rows;
  return dims;
}

void SetSequences(InferShapeContext& c, const DDim& dims, std::vector<size_t> offsets) {
  c.SetOutputDim("Out", WithRows(dims, static_cast<int64_t>(offsets.back())));
  c.SetOutputLoD("Out", {std::move(offsets)});
}

void CheckSequenceCount(const InferShapeContext& c, int64_t count) {
  SCULL_ENFORCE_LE(count, c.limits().max_activation_bytes / 1024, "number of sequences");
}

// clang-format off
SCULL_PURE_OP(sequence_pool, "Reduces each sequence to one row; an empty one gives `pad_value`.")
    .Input("X")
    .Attr<std::string>("pooltype", "AVERAGE").OneOf({"AVERAGE", "SUM", "SQRT", "MAX", "FIRST", "LAST"})
    .Attr<float>("pad_value", 0)
    .Output("Out")
    .ForTraining("MaxIndex")
    .Shape(PoolRule)
    .Pir();

SCULL_PURE_OP(sequence_softmax, "The softmax of each sequence of single numbers.")
    .Input("X")
    .Output("Out")
    .Shape(SoftmaxRule)
    .Pir();

SCULL_PURE_OP(sequence_conv,
              "Multiplies by Filter the `contextLength` rows that start `contextStart` from each.")
    .Input("X")
    .Input("Filter")
    .Attr<int>("contextLength").AtLeast(1)
    .Attr<int>("contextStart", 0)
    .Only("contextStride", 1)
    .Only("paddingTrainable", false)
    .Output("Out")
    .Shape(ConvRule)
    .Pir({.operands = "X, _, Filter",
          .renamed = "context_length=contextLength, context_start=contextStart, "
                     "context_stride=contextStride, padding_trainable=paddingTrainable"});

SCULL_PURE_OP(im2sequence, "Makes each NCHW image a sequence of its patches, one a row.")
    .Input("X")
    .Attr<IntList>("kernels").AtLeast(1)
    .Attr<IntList>("strides", {1, 1}).AtLeast(1)
    .Attr<IntList>("paddings", {0, 0, 0, 0}).AtLeast(0)
    .Output("Out")
    .Shape(Im2SequenceRule)
    .Pir();
// clang-format on

}  // namespace scull
