#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void MaskRule(InferShapeContext& c) {
  DDim dims = c.GetInputDim("X");
  dims.push_back(std::max<int64_t>(c.Attr<int64_t>("maxlen"), -1));
  c.SetOutputDim("Y", dims, c.Attr<DataType>("out_dtype"));
}

}  // namespace

// clang-format off
SCULL_PURE_OP(sequence_mask, "Y[..., j] = j < X[...], for j below `maxlen` or the largest X.")
    .Input("X")
    .Attr<int>("maxlen", -1).OrInput("MaxLenTensor")
    .Attr<DataType>("out_dtype", DataType::kInt64).ForRule()
    .Output("Y").TypeOf("out_dtype").RankOf("X", 1)
    .Shape(MaskRule).Stepwise()
    .Pir({.operands = "X, maxlen", .renamed = "max_len=maxlen"});
// clang-format on

}  // namespace scull
