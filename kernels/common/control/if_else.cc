#include <algorithm>
#include <array>

#include "kernels/common/part_joiner.h"

namespace scull {
namespace {

std::span<const bool> ChoicesIn(const DenseTensor& mask) {
  return {mask.data<bool>(), static_cast<size_t>(mask.numel())};
}

template <typename T, typename Context>
void SplitByMask(const Context& ctx, const DenseTensor& x, const DenseTensor& mask, int level,
                 DenseTensor* out_true, DenseTensor* out_false) {
  const size_t depth = level > 0 ? std::min<size_t>(level, x.lod().size())
                                 : LevelWithParts(x, mask.numel(), "X, for this Mask,");
  SCULL_ENFORCE_EQ(mask.numel(), CountParts(x, depth), "elements in Mask");
  std::array<PartJoiner, 2> sides;
  int64_t part = 0;
  for (const bool choice : ChoicesIn(mask)) sides[choice].Add(x, depth, part++);
  *out_true = sides[1].Join(ctx, x);
  *out_false = sides[0].Join(ctx, x);
}

template <typename T, typename Context>
void MergeByMask(const Context& ctx, const DenseTensor& x, const DenseTensor& mask,
                 const Variable& in_true, const Variable& in_false, int level, Variable* out) {
  struct Branch {
    const Variable& variable;
    const char* slot;
    size_t level = 0;
    int64_t next = 0;
  };
  std::array<Branch, 2> branches{{{in_false, "InFalse"}, {in_true, "InTrue"}}};
  const DenseTensor* like = nullptr;
  for (const bool choice : {false, true}) {
    Branch& branch = branches[choice];
    const int64_t count = std::ranges::count(ChoicesIn(mask), choice);
    const bool has_value = branch.variable.template IsType<DenseTensor>() &&
                           branch.variable.template Get<DenseTensor>().initialized();
    // A branch that did not run has no value or, in a loop, that of an earlier pass.
    if (count == 0 && (mask.numel() > 0 || !has_value)) continue;
    SCULL_ENFORCE(has_value, "Mask chooses ", branch.slot, ", which has no value");
    like = &branch.variable.template Get<DenseTensor>();
    CheckLoD(*like);
    branch.level = LevelWithParts(*like, count, branch.slot);
  }
  SCULL_ENFORCE(like != nullptr, "neither InTrue nor InFalse has a value");
  SCULL_ENFORCE_LE(level, x.lod().size(), "level");

  PartJoiner joiner;
  for (const bool choice : ChoicesIn(mask)) {
    Branch& branch = branches[choice];
    joiner.Add(branch.variable.template Get<DenseTensor>(), branch.level, branch.next++);
  }
  DenseTensor merged = joiner.Join(ctx, *like, LoD(x.lod().begin(), x.lod().begin() + level));
  CheckLoD(merged);
  *out->GetMutable<DenseTensor>() = std::move(merged);
}

}  // namespace

SCULL_COMMON_KERNEL(split_lod_tensor, SplitByMask, AnyType);
SCULL_COMMON_KERNEL(merge_lod_tensor, MergeByMask, AnyType);

}  // namespace scull
