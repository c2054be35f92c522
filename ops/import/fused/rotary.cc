// Rotary position embedding.

#include "ops/import/fused/heads.h"

namespace scull {
namespace {

// A table is [positions, size] or [1, positions, 1, size]. Returns [batch or 1, length, 1, size].
Operand RowsOfTable(Expansion& e, const char* slot, const Operand& length) {
  const Operand given = e.In(slot);
  const Operand middle_sizes = e.Slice(e.Apply("shape", {{"Input", given}}), 0, -3, -1);
  const Operand positions = e.Unary("reduce_prod", middle_sizes, "keep_dim", true);
  const Operand table = e.Reshape(given, {-1, positions, 1, e.SizeOf(given, -1)});
  if (!e.Has("position_ids")) return e.Reshape(e.Slice(table, 1, 0, length), {0, length, 1, 0});
  const Operand matrix = e.Reshape(table, {positions, e.SizeOf(table, 3)});
  const Operand rows = e.Apply("lookup_table_v2", {{"W", matrix}, {"Ids", e.In("position_ids")}});
  return e.Unary("unsqueeze2", rows, "axes", IntList{2});
}

// position / base ^ (2 * floor(i / 2) / size), as [1, length, 1, size].
Operand RotaryAngles(Expansion& e, const Operand& length, const Operand& size) {
  const DataType real = e.dtype() == DataType::kFloat64 ? e.dtype() : DataType::kFloat32;
  const Operand pair = e.Unary("floor", e.Scale(e.Cast(e.Range(size), real), 0.5F));
  const Operand exponent = e.Binary("elementwise_div", e.Scale(pair, -2), e.Cast(size, real));
  const Operand base = e.Constant(e.Attr<float>("rotary_emb_base"), real);
  const Operand positions = e.Reshape(e.Cast(e.Range(length), real), {1, -1, 1, 1});
  return e.Binary("elementwise_mul", positions, e.Binary("elementwise_pow", base, exponent));
}

int64_t DeclaredHeadSize(const Expansion& e, const char* slot) {
  const auto& dims = e.Declared(slot).dims;
  return dims && !dims->empty() ? dims->back() : -1;
}

void ExpandRotaryEmbedding(Expansion& e) {
  const bool time_major = e.Attr<bool>("time_major");
  const Operand length = e.SizeOf(e.op().Input("q"), time_major ? 0 : 1);
  Operand cosines, sines;
  bool is_partial = false;  // narrower tables leave the end of each head as it is
  if (e.Has("sin") && e.Has("cos")) {
    cosines = RowsOfTable(e, "cos", length);
    sines = RowsOfTable(e, "sin", length);
    const int64_t size = DeclaredHeadSize(e, "q");
    is_partial = size < 0 || size != DeclaredHeadSize(e, "cos");
  } else {
    SCULL_ENFORCE(!e.Has("position_ids"), "position_ids needs sin and cos");
    const Operand angles = RotaryAngles(e, length, e.SizeOf(e.op().Input("q"), 3));
    cosines = e.Unary("cos", angles);
    sines = e.Unary("sin", angles);
  }
  if (time_major) {
    for (Operand* table : {&cosines, &sines}) *table = e.Transpose(*table, {1, 0, 2, 3});
  }
  const auto rotate = [&](const Operand& x) {
    return Rotate(e, x, cosines, sines, e.Attr<bool>("use_neox_rotary_style"));
  };
  const auto rotate_start = [&](const Operand& x) {
    const Operand end = e.SizeOf(cosines, 3);
    return e.Concat({rotate(e.Slice(x, 3, 0, end)), e.Slice(x, 3, end, INT32_MAX)}, 3);
  };
  for (const std::string slot : {"q", "k", "v"}) {
    if (!e.Has(slot)) continue;
    e.Out("out_" + slot, is_partial ? rotate_start(e.In(slot)) : rotate(e.In(slot)));
  }
}

}  // namespace

// clang-format off
SCULL_LOWERED_OP(fused_rotary_position_embedding, ExpandRotaryEmbedding,
                 "Turns pairs of elements of q, k and v by angles that grow with their position.")
    .Input("q")
    .Input("k").Optional()
    .Input("v").Optional()
    .Input("sin").Optional()
    .Input("cos").Optional()
    .Input("position_ids").Optional()
    .Attr<bool>("use_neox_rotary_style", true)  // pairs neighbours, despite its name
    .Attr<bool>("time_major", false)
    .Attr<float>("rotary_emb_base", 10000)
    .Output("out_q")
    .Output("out_k").Optional()
    .Output("out_v").Optional()
    .Pir();
// clang-format on

}  // namespace scull
