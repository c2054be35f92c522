// Sorting on a device. Equal elements keep their order, which on the CPU only a stable sort
// promises.

#include <bit>
#include <cmath>

#include "framework/core/complex_types.h"
#include "kernels/common/device/library.h"
#include "kernels/common/pick.h"
#include "kernels/common/tensor/cast.h"
#include "ops/math/reduce.h"

namespace scull {
namespace {

uint64_t* KeysIn(const PlaceContext& ctx, DenseTensor* keys) {
  return static_cast<uint64_t*>(ctx.Alloc(keys));
}

// Integers that are ordered as the elements are to be, with each line of them in one piece.
DenseTensor KeysOf(const PlaceContext& ctx, const DenseTensor& x, AxisLines lines,
                   bool descending) {
  const bool is_real = IsFloatingPoint(x.dtype());
  const DenseTensor wide = CastTo(ctx, x, is_real ? DataType::kFloat64 : DataType::kInt64);
  const auto* elements = static_cast<const uint64_t*>(wide.raw_data());
  DenseTensor keys(DataType::kUInt64, {x.numel()});
  uint64_t* key = KeysIn(ctx, &keys);
  ctx.Launch(x.numel(), [=] SCULL_DEVICE(int64_t i) {
    constexpr uint64_t kSign = uint64_t{1} << 63, kInfinity = uint64_t{0x7ff} << 52;
    const uint64_t bits = elements[lines.start(i / lines.length) + i % lines.length * lines.inner];
    const uint64_t magnitude = bits & ~kSign;
    const uint64_t rising = !is_real                ? bits ^ kSign
                            : magnitude > kInfinity ? UINT64_MAX
                            : bits == magnitude     ? kSign + magnitude
                                                    : kSign - magnitude;
    key[i] = descending ? ~rising : rising;
  });
  return keys;
}

struct RankedKey {
  SCULL_DEVICE bool operator<(const RankedKey& other) const {
    return key < other.key || (key == other.key && position < other.position);
  }
  uint64_t key;
  int64_t position;
};

struct EarlierKey {
  SCULL_DEVICE RankedKey operator()(RankedKey a, RankedKey b) const { return b < a ? b : a; }
};

// One search of the line for each place, which beats a sort if there are few.
struct FindFirstFew {
  template <typename Team>
  SCULL_DEVICE void operator()(int64_t line, const Team& team) const {
    RankedKey previous{0, -1};
    for (int64_t place = 0; place < kept.length; ++place) {
      RankedKey best{UINT64_MAX, INT64_MAX};
      for (int64_t i = team.rank; i < length; i += team.size) {
        const RankedKey next{keys[line * length + i], i};
        if (previous < next && next < best) best = next;
      }
      previous = team.Reduce(best, EarlierKey());
      if (team.rank == 0) positions[kept.start(line) + place * kept.inner] = previous.position;
    }
  }

  int64_t length;
  AxisLines kept;
  const uint64_t* keys;
  int64_t* positions;
};

// All keys are sorted at once, and then by their lines.
void SortLines(const PlaceContext& ctx, DenseTensor keys, int64_t length, AxisLines kept,
               int64_t* positions) {
  DenseTensor order(DataType::kInt64, keys.dims());
  int64_t* origins = ctx.Alloc<int64_t>(&order);
  ctx.Launch(keys.numel(), [=] SCULL_DEVICE(int64_t i) { origins[i] = i; });
  SortPairs(ctx, 64, &keys, &order);
  if (kept.count() > 1) {
    uint64_t* lines = KeysIn(ctx, &keys);
    const int64_t* by_key = order.data<int64_t>();
    ctx.Launch(keys.numel(), [=] SCULL_DEVICE(int64_t i) { lines[i] = by_key[i] / length; });
    SortPairs(ctx, static_cast<int>(std::bit_width<uint64_t>(kept.count())), &keys, &order);
  }
  const int64_t* sorted = order.data<int64_t>();
  ctx.Launch(kept.count() * kept.length, [=] SCULL_DEVICE(int64_t i) {
    const int64_t line = i / kept.length, place = i % kept.length;
    positions[kept.start(line) + place * kept.inner] = sorted[line * length + place] % length;
  });
}

// The size of the output says how many to keep.
template <typename T, typename Context>
void RankLines(const Context& ctx, const DenseTensor& x, int axis, bool descending,
               DenseTensor* out, DenseTensor* indices) {
  constexpr int64_t kMostSearches = 16;
  SCULL_ENFORCE(!IsComplex(x.dtype()), "complex numbers have no order");
  const AxisLines lines(x.dims(), axis);
  AxisLines kept = lines;
  kept.length = out->numel() / lines.count();
  DenseTensor keys = KeysOf(ctx, x, lines, descending);
  int64_t* positions = ctx.template Alloc<int64_t>(indices);
  if (kept.length <= kMostSearches) {
    LaunchTeams(ctx, lines.count(), lines.length,
                FindFirstFew{lines.length, kept, KeysIn(ctx, &keys), positions}, 1);
  } else {
    SortLines(ctx, std::move(keys), lines.length, kept, positions);
  }
  const auto source = [=] SCULL_DEVICE(int64_t i) {
    return (i / kept.inner / kept.length * lines.length + positions[i]) * kept.inner +
           i % kept.inner;
  };
  PickRows(ctx, x, 1, source, out);
}

template <typename T, typename Context>
void Argsort(const Context& ctx, const DenseTensor& x, const ExecutionContext& op, DenseTensor* out,
             DenseTensor* indices) {
  RankLines<T>(ctx, x, op.Attr<int>("axis"), op.Attr<bool>("descending"), out, indices);
}

}  // namespace

SCULL_COMMON_KERNEL(argsort, Argsort, AnyType);
SCULL_COMMON_KERNEL(top_k_v2, RankLines, AnyType);

}  // namespace scull
