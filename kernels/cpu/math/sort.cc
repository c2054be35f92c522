#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "kernels/common/pick.h"
#include "kernels/common/strided.h"
#include "ops/math/reduce.h"

namespace scull {
namespace {

constexpr int64_t kNanKey = std::numeric_limits<int64_t>::max();

// An integer that is ordered as the element is, so that one sort serves every dtype.
template <typename T>
int64_t KeyOf(T element) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<int64_t>(element);
  } else {
    const auto real = ConvertElement<double>(element);
    if (std::isnan(real)) return kNanKey;
    const auto magnitude = std::bit_cast<int64_t>(std::abs(real));
    return real < 0 ? -magnitude : magnitude;
  }
}

struct Ranked {
  auto operator<=>(const Ranked&) const = default;
  int64_t key;
  int64_t position;
};

// Fills `ranked` from every stride-th element of `x`, from `first` on.
void ReadKeys(const DenseTensor& x, int64_t first, int64_t stride, std::span<Ranked> ranked) {
  VisitDataType(x.dtype(), [&]<typename T>(T) {
    const T* elements = static_cast<const T*>(x.raw_data()) + first;
    for (int64_t i = 0; i < std::ssize(ranked); ++i) ranked[i] = {KeyOf(elements[i * stride]), i};
  });
}

// Gives each lane to `arrange`, and outputs the elements that it moves to the front.
void ArrangeLanes(const CPUContext& ctx, const DenseTensor& x, int axis,
                  FunctionRef<void(std::span<Ranked>, int64_t)> arrange, DenseTensor* out,
                  DenseTensor* indices) {
  const AxisLines lanes(x.dims(), axis);
  const int64_t count = lanes.count();
  const int64_t kept = out->numel() / count;
  const bool is_shared = count > 1;
  DenseTensor scratch(DataType::kInt64, {is_shared ? ctx.threads() : 1, lanes.length, 2});
  auto* workspace = static_cast<Ranked*>(ctx.Alloc(&scratch));
  int64_t* positions = ctx.Alloc<int64_t>(indices);
  const auto arrange_some = [&](int64_t begin, int64_t end, int worker) {
    const std::span lane(workspace + worker * lanes.length, lanes.length);
    for (int64_t i = begin; i < end; ++i) {
      const int64_t outer = i / lanes.inner;
      const int64_t inner = i % lanes.inner;
      ReadKeys(x, lanes.start(i), lanes.inner, lane);
      arrange(lane, kept);
      for (int64_t k = 0; k < kept; ++k) {
        positions[(outer * kept + k) * lanes.inner + inner] = lane[k].position;
      }
    }
  };
  ctx.ParallelFor(count, 20 * static_cast<double>(lanes.length), arrange_some);
  const auto source = [=](int64_t i) {
    return (i / lanes.inner / kept * lanes.length + positions[i]) * lanes.inner + i % lanes.inner;
  };
  PickRows(ctx, x, 1, source, out);
}

// Unless it is asked for a stable sort, Paddle leaves equal elements in whatever order the standard
// algorithms give. Models pass that order on, so these kernels call the same ones in the same way.
constexpr auto kByKey = [](const Ranked& a, const Ranked& b) { return a.key < b.key; };

void Reverse(std::span<Ranked> lane) {
  for (Ranked& item : lane) item.key = ~item.key;
}

struct SortSpec {
  explicit SortSpec(const ExecutionContext& context)
      : axis(context.Attr<int>("axis")),
        descending(context.Attr<bool>("descending")),
        stable(context.Attr<bool>("stable")) {}
  int axis;
  bool descending, stable;
};

template <typename T, typename Context>
void Sort(const Context& ctx, const DenseTensor& x, const SortSpec& spec, DenseTensor* out,
          DenseTensor* indices) {
  const auto arrange = [=](std::span<Ranked> lane, int64_t) {
    if (spec.descending) Reverse(lane);
    if (spec.stable) return std::sort(lane.begin(), lane.end());
    std::sort(lane.begin(), lane.end(), kByKey);
  };
  ArrangeLanes(ctx, x, spec.axis, arrange, out, indices);
}

// The size of the output says how many to keep.
template <typename T, typename Context>
void TopK(const Context& ctx, const DenseTensor& x, int axis, bool largest, DenseTensor* out,
          DenseTensor* indices) {
  const auto arrange = [=](std::span<Ranked> lane, int64_t k) {
    if (largest) Reverse(lane);
    const auto first = lane.begin();
    if (k * 64 < std::ssize(lane)) return std::partial_sort(first, first + k, lane.end(), kByKey);
    std::nth_element(first, first + k - 1, lane.end(), kByKey);
    std::sort(first, first + k - 1, kByKey);
  };
  ArrangeLanes(ctx, x, axis, arrange, out, indices);
}

template <typename T, typename Context>
void KthValue(const Context& ctx, const DenseTensor& x, int axis, int k, DenseTensor* out,
              DenseTensor* indices) {
  const auto arrange = [=](std::span<Ranked> lane, int64_t) {
    std::nth_element(lane.begin(), lane.begin() + k - 1, lane.end());
    lane[0] = lane[k - 1];
  };
  ArrangeLanes(ctx, x, axis, arrange, out, indices);
}

template <typename T, typename Context>
void Mode(const Context& ctx, const DenseTensor& x, int axis, DenseTensor* out,
          DenseTensor* indices) {
  const auto arrange = [](std::span<Ranked> lane, int64_t) {
    std::sort(lane.begin(), lane.end());
    size_t best = 0;
    for (size_t i = 0, run = 0, longest = 0; i < lane.size(); ++i) {
      run = i > 0 && lane[i].key == lane[i - 1].key ? run + 1 : 1;
      if (run > longest) best = i;
      longest = std::max(longest, run);
    }
    lane[0] = lane[best];
  };
  ArrangeLanes(ctx, x, axis, arrange, out, indices);
}

// `upper` chooses between the two middle elements of an even lane. A NaN outranks both.
void Middle(const CPUContext& ctx, const DenseTensor& x, int axis, bool upper, DenseTensor* out,
            DenseTensor* indices) {
  const auto arrange = [=, has_nans = IsFloatingPoint(x.dtype())](std::span<Ranked> lane, int64_t) {
    auto chosen = has_nans ? std::ranges::find(lane, kNanKey, &Ranked::key) : lane.end();
    if (chosen == lane.end()) {
      chosen = lane.begin() + (std::ssize(lane) - (upper ? 0 : 1)) / 2;
      std::nth_element(lane.begin(), chosen, lane.end());
    }
    lane[0] = *chosen;
  };
  ArrangeLanes(ctx, x, axis, arrange, out, indices);
}

template <typename T, typename Context>
void Median(const Context& ctx, const DenseTensor& x, Ints axes, std::string_view mode,
            DenseTensor* out, DenseTensor* indices) {
  DenseTensor lanes = x;
  if (axes.empty()) lanes.Resize({x.numel()});
  const auto axis = static_cast<int>(axes.empty() ? 0 : axes[0]);
  DenseTensor upper(x.dtype(), out->dims());
  if (mode == "avg") Middle(ctx, lanes, axis, true, &upper, indices);
  Middle(ctx, lanes, axis, false, out, indices);
  for (int64_t i = 0; mode == "avg" && i < out->numel(); ++i) {
    out->data<T>()[i] = std::midpoint(out->data<T>()[i], upper.data<T>()[i]);
  }
}

// Writes an index output, unless the rule has left it empty because nobody asked for it.
void StoreIndices(const CPUContext& ctx, const std::vector<int64_t>& values, DenseTensor* out) {
  if (out->numel() != 0) out->Resize({std::ssize(values)});
  void* target = ctx.Alloc(out);
  if (out->dtype() == DataType::kInt64) {
    std::copy_n(values.begin(), out->numel(), static_cast<int64_t*>(target));
  } else {
    std::copy_n(values.begin(), out->numel(), static_cast<int32_t*>(target));
  }
}

// For each position along `axis`, the first position whose slice equals its own. `order` lists
// the positions, and is sorted by their slices unless only neighbours may be equal.
std::vector<int64_t> FirstEqualSlices(const DenseTensor& x, DDim dims, int axis, bool consecutive,
                                      std::vector<int64_t>& order) {
  std::vector<Ranked> keys(x.numel());
  ReadKeys(x, 0, 1, keys);
  // Paddle compares the elements of slices in the order that swapping `axis` with 0 gives them.
  DDim strides = dims.Strides();
  const int64_t stride = std::exchange(strides[axis], strides[0]);
  dims[axis] = dims[0];
  dims[0] = 1;
  const StridedSpace<1> slice(dims, {strides});
  const auto compare = [&, size = dims.Product()](int64_t a, int64_t b) {
    for (int64_t i = 0; i < size; ++i) {
      const Ranked* lane = &keys[slice.At(i)[0]];
      const auto result = lane[a * stride].key <=> lane[b * stride].key;
      if (std::is_neq(result)) return result;
    }
    return std::strong_ordering::equal;
  };
  if (!consecutive) {
    std::ranges::stable_sort(order,
                             [&](int64_t a, int64_t b) { return std::is_lt(compare(a, b)); });
  }
  std::vector<int64_t> first(order.size());
  for (size_t i = 0; i < order.size(); ++i) {
    const bool repeats = i > 0 && std::is_eq(compare(order[i - 1], order[i]));
    first[order[i]] = repeats ? first[order[i - 1]] : order[i];
  }
  return first;
}

template <typename T, typename Context>
void Unique(const Context& ctx, const DenseTensor& x, Ints axis, bool is_sorted, bool consecutive,
            DenseTensor* out, DenseTensor* indices, DenseTensor* inverse, DenseTensor* counts) {
  DDim dims = axis.empty() ? DDim{x.numel()} : x.dims();
  const int along = axis.empty() ? 0 : dims.Axis(axis[0]);
  const AxisLines lanes(dims, along);
  SCULL_ENFORCE(lanes.length == 0 || x.numel() > 0, "cannot compare slices that are empty");
  std::vector<int64_t> order(lanes.length);
  std::iota(order.begin(), order.end(), 0);
  const std::vector<int64_t> first = FirstEqualSlices(x, dims, along, consecutive, order);
  if (!is_sorted) std::iota(order.begin(), order.end(), 0);

  std::vector<int64_t> kept;
  std::vector<int64_t> group(lanes.length);
  std::vector<int64_t> sizes;
  for (const int64_t position : order) {
    if (first[position] == position) {
      group[position] = std::ssize(kept);
      kept.push_back(position);
      sizes.push_back(0);
    }
    group[position] = group[first[position]];
    ++sizes[group[position]];
  }
  StoreIndices(ctx, kept, indices);
  StoreIndices(ctx, group, inverse);
  StoreIndices(ctx, sizes, counts);

  const int64_t count = dims[along] = std::ssize(kept);
  ctx.Alloc(&out->Resize(dims));
  const auto source = [&](int64_t i) { return i / count * lanes.length + kept[i % count]; };
  if (count > 0) PickRows(ctx, x, lanes.inner, source, out);
}

}  // namespace

SCULL_REGISTER_KERNEL(argsort, CPU, ALL_LAYOUT, Sort, AnyType);
SCULL_REGISTER_KERNEL(top_k_v2, CPU, ALL_LAYOUT, TopK, AnyType);
SCULL_REGISTER_KERNEL(kthvalue, CPU, ALL_LAYOUT, KthValue, AnyType);
SCULL_REGISTER_KERNEL(mode, CPU, ALL_LAYOUT, Mode, AnyType);
SCULL_REGISTER_KERNEL(median, CPU, ALL_LAYOUT, Median, SCULL_NUMBERS);
SCULL_REGISTER_KERNEL(unique, CPU, ALL_LAYOUT, Unique, AnyType);

}  // namespace scull
