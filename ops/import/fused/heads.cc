#include "ops/import/fused/heads.h"

namespace scull {

Heads SplitHeads(Expansion& e, const Operand& all, int shared) {
  const std::vector<Operand> parts = e.Split(e.Transpose(all, {0, 2, 1, 3}), 1, 3,
                                             shared > 0 ? IntList{-1, shared, shared} : IntList());
  return {parts[0], parts[1], parts[2], shared};
}

Operand UsualScale(Expansion& e, const Operand& size) {
  return e.Unary("rsqrt", e.Cast(size, DataType::kFloat64));
}

void PrependPast(Expansion& e, const Operand& past, Heads& heads) {
  heads.keys = e.Concat({e.Pick(past, 0), heads.keys}, 2);
  heads.values = e.Concat({e.Pick(past, 1), heads.values}, 2);
}

Operand Attend(Expansion& e, const Heads& heads, const Operand& scale, const Operand& mask) {
  // Heads of queries that share a head of keys are neighbours, so they are more rows of one
  // product.
  const auto multiply = [&](const Operand& rows, const Operand& matrices, bool transposed) {
    if (heads.shared <= 0) return e.Linear(rows, matrices, {}, transposed);
    const Operand grouped = e.Reshape(rows, {0, heads.shared, -1, 0});
    return e.Reshape(e.Linear(grouped, matrices, {}, transposed), {0, -1, e.SizeOf(rows, 2), 0});
  };
  const Operand scores =
      e.Apply("scale", {{"X", multiply(heads.queries, heads.keys, true)}, {"ScaleTensor", scale}});
  const Operand mixed = multiply(e.Unary("softmax", e.Add(scores, mask)), heads.values, false);
  return e.Flatten(e.Transpose(mixed, {0, 2, 1, 3}), 2, 3);
}

Operand Rotate(Expansion& e, const Operand& x, const Operand& cosines, const Operand& sines,
               bool with_neighbour, int parts) {
  const Operand pairs =
      with_neighbour ? e.Reshape(x, {0, 0, 0, -1, 2}) : e.Reshape(x, {0, 0, 0, parts, 2, -1});
  const std::vector<Operand> sides = e.Split(pairs, 4, 2);
  const Operand turned = e.Flatten(e.Concat({e.Scale(sides[1], -1), sides[0]}, 4), 3, -1);
  const Operand kept = e.Binary("elementwise_mul", x, cosines);
  return e.Add(kept, e.Binary("elementwise_mul", turned, sines));
}

}  // namespace scull
