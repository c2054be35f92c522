#include "ops/random/choice.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include <vector>

#include "framework/core/random_bits.h"
#include "kernels/common/random/fill.h"
#include "kernels/common/tensor/cast.h"

namespace scull {
namespace {

// The weights of one row at [count, 2 * count), and before them at each i the sum of those at 2 * i
// and 2 * i + 1. Drawing a category and taking it out each cost a logarithm.
struct WeightTree {
  SCULL_DEVICE double total() const { return sums[1]; }

  SCULL_DEVICE int64_t Draw(RandomBits& bits) const {
    double rest = bits.Unit() * total();
    int64_t node = 1;
    while (node < count) {
      node *= 2;
      // Rounding must not lead to a weight of 0.
      if (rest >= sums[node] && sums[node + 1] > 0) rest -= sums[node++];
    }
    return node - count;
  }

  SCULL_DEVICE void Sum(int64_t node) const { sums[node] = sums[2 * node] + sums[2 * node + 1]; }

  SCULL_DEVICE void TakeOut(int64_t category) const {
    sums[count + category] = 0;
    for (int64_t node = (count + category) / 2; node > 0; node /= 2) Sum(node);
  }

  double* sums;
  int64_t count;
};

template <typename T>
struct SampleRow {
  SCULL_DEVICE void operator()(int64_t row) const {
    const WeightTree tree{sums + 2 * categories * row, categories};
    for (int64_t i = 0; i < categories; ++i) {
      const T weight = weights[row * categories + i];
      if (!(weight >= 0 && weight < INFINITY)) bad_weight.Within(0, -1);
      tree.sums[categories + i] = weight;
    }
    for (int64_t node = categories - 1; node > 0; --node) tree.Sum(node);

    if (!(tree.total() < INFINITY)) bad_weight.Within(0, -1);

    RandomBits bits(key, row);
    for (int64_t i = row * samples; i < (row + 1) * samples; ++i) {
      if (tree.total() == 0) too_few.Within(0, -1);
      out[i] = tree.Draw(bits);
      if (!puts_back) tree.TakeOut(out[i]);
    }
  }

  uint64_t key;
  int64_t categories, samples;
  bool puts_back;
  const T* weights;
  double* sums;
  int64_t* out;
  IndexGuard bad_weight, too_few;
};

template <typename T, typename Context>
void Multinomial(const Context& ctx, const DenseTensor& x, const MultinomialSpec& spec,
                 DenseTensor* out) {
  const int64_t categories = x.dims().at(-1);
  DenseTensor sums(DataType::kFloat64, {2, x.numel()});
  const SampleRow<T> sample{spec.NextKey(),
                            categories,
                            spec.samples,
                            spec.puts_back,
                            x.data<T>(),
                            ctx.template Alloc<double>(&sums),
                            ctx.template Alloc<int64_t>(out),
                            ctx.Guard("a weight is negative or not finite"),
                            ctx.Guard("a row has too few weights above 0 to draw from")};
  ctx.Launch(x.numel() / categories, sample,
             static_cast<double>(2 * categories + 50 * spec.samples));
}

template <typename T, typename Context>
void SamplingId(const Context& ctx, const DenseTensor& x, const UniformSpec& spec,
                DenseTensor* out) {
  DenseTensor drawn(x.dtype(), out->dims());
  DrawUniform(ctx, spec, &drawn);
  const T* thresholds = drawn.data<T>();
  const T* weights = x.data<T>();
  const int64_t width = x.dims()[1];
  int64_t* ids = ctx.template Alloc<int64_t>(out);
  const auto find = [=] SCULL_DEVICE(int64_t row) {
    int64_t id = 0;
    for (T rest = thresholds[row]; id < width - 1; ++id) {
      rest -= weights[row * width + id];
      if (rest < 0) break;
    }
    ids[row] = id;
  };
  ctx.Launch(out->numel(), find, static_cast<double>(width));
}

// Gives `out` these values, as its own dtype. The two kernels below draw on the host, because each
// of their steps depends on the last.
void UploadIndices(const PlaceContext& ctx, const std::vector<int64_t>& values, DenseTensor* out) {
  DenseTensor indices(DataType::kInt64, DDim::Filled(1, std::ssize(values)));
  void* target = ctx.Alloc(&indices);
  if (!values.empty()) ctx.CopyFromHost(target, values.data(), indices.bytes());
  out->Resize(indices.dims()).ShareBufferWith(CastTo(ctx, indices, out->dtype()));
}

template <typename T, typename Context>
void Permutation(const Context& ctx, const SeedSpec& spec, DenseTensor* out) {
  ctx.Alloc(out);  // which holds its size against the limit
  std::vector<int64_t> values(out->numel());
  std::iota(values.begin(), values.end(), 0);
  RandomBits bits(spec.NextKey());
  for (size_t left = values.size(); left > 1; --left)
    std::swap(values[left - 1], values[bits.Below(left)]);
  UploadIndices(ctx, values, out);
}

template <typename T, typename Context>
void SampleClasses(const Context& ctx, const DenseTensor& label, const ClassSampleSpec& spec,
                   DenseTensor* remapped, DenseTensor* sampled) {
  std::vector<int64_t> labels(label.data<T>(), label.data<T>() + label.numel());
  std::vector<int64_t> classes = labels;
  std::ranges::sort(classes);
  classes.erase(std::unique(classes.begin(), classes.end()), classes.end());
  SCULL_ENFORCE(classes.empty() || (classes.front() >= 0 && classes.back() < spec.classes),
                "a label is not in [0, ", spec.classes, ")");
  for (int64_t& each : labels) each = std::ranges::lower_bound(classes, each) - classes.begin();
  UploadIndices(ctx, labels, remapped);

  constexpr int64_t kWordsForEach = 8;  // in the set and the lists, held against the limit
  DenseTensor allowance(DataType::kInt64, DDim::Filled(1, kWordsForEach * spec.samples));
  ctx.Alloc(&allowance);
  std::unordered_set<int64_t> taken(classes.begin(), classes.end());
  for (RandomBits bits(spec.NextKey()); std::ssize(classes) < spec.samples;) {
    const auto other = static_cast<int64_t>(bits.Below(spec.classes));
    if (taken.insert(other).second) classes.push_back(other);
  }
  UploadIndices(ctx, classes, sampled);
}

}  // namespace

SCULL_COMMON_KERNEL(multinomial, Multinomial, SCULL_REALS);
SCULL_COMMON_KERNEL(sampling_id, SamplingId, SCULL_REALS);
SCULL_COMMON_KERNEL(randperm, Permutation, SCULL_NUMBERS);
SCULL_COMMON_KERNEL(class_center_sample, SampleClasses, int32_t, int64_t);

}  // namespace scull
