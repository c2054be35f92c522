// Embedding tables that are stored with one byte for each number.

#include "framework/registry/op_builder.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void PackedLookupRule(InferShapeContext& c) {
  const DDim& table = c.GetInputDim("W");
  SCULL_ENFORCE(table.size() == 2 && table[1] >= 2,
                "W must be a matrix whose rows start with a minimum and a maximum");
  DDim dims = IndexInput(c, "Ids").dims();
  SCULL_ENFORCE_EQ(dims.at(-1), 1, "size of the last axis of Ids");
  dims[dims.size() - 1] = MultiplySizes(table[1] - 2, 4);
  c.SetOutputDim("Out", dims);
}

void DequantizeLogRule(InferShapeContext& c) {
  SCULL_ENFORCE_GE(c.InputTensor("Dict").numel(), 128, "elements in Dict");
  c.SetOutputDim("Out", c.GetInputDim("X"), DataType::kFloat32);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(lookup_table_dequant,
              "lookup_table for a float32 W whose rows are a minimum, a maximum, and bytes that "
              "count 256ths of that range.")
    .Input("W")
    .Input("Ids")
    .Attr<int64_t>("padding_idx", -1)
    .Output("Out").RankOf("Ids")
    .Shape(PackedLookupRule)
    .Pir();

SCULL_PURE_OP(dequantize_log, "Dict[X] for an int8 X, or -Dict[X + 128] where it is negative.")
    .Input("X")
    .Input("Dict")
    .Output("Out").OfType(DataType::kFloat32).RankOf("X")
    .Shape(DequantizeLogRule)
    .Pir();
// clang-format on

}  // namespace scull
