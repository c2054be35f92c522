#include <algorithm>
#include <functional>

#include "kernels/common/pick.h"

namespace scull {
namespace {

double AreaUnderCurve(const int64_t* positive, const int64_t* negative, int64_t bins) {
  double area = 0, positives = 0, negatives = 0;
  for (int64_t bin = bins - 1; bin >= 0; --bin) {
    const auto rise = static_cast<double>(positive[bin]), run = static_cast<double>(negative[bin]);
    area += run * (positives + rise / 2);
    positives += rise;
    negatives += run;
  }
  return positives > 0 && negatives > 0 ? area / positives / negatives : area;
}

// With a sliding window, a state is a ring of histograms, their total, and a count of the calls.
template <typename T, typename Context>
void Auc(const Context& ctx, const DenseTensor& predict, const DenseTensor& label,
         const DenseTensor& stat_pos, const DenseTensor& stat_neg,
         const DenseTensor* ins_tag_weight, int num_thresholds, int slide_steps, DenseTensor* auc,
         DenseTensor* stat_pos_out, DenseTensor* stat_neg_out) {
  const int64_t bins = num_thresholds + int64_t{1}, width = predict.dims()[1];
  const bool is_padding =
      ins_tag_weight && ins_tag_weight->numel() > 0 && ins_tag_weight->data<float>()[0] == 0;
  const IndexReader labels(label);
  const auto update = [&](const DenseTensor& before, bool is_positive, DenseTensor* after) {
    int64_t* state = ctx.template Alloc<int64_t>(after);
    std::copy_n(before.data<int64_t>(), before.numel(), state);
    int64_t* total = state + slide_steps * bins;
    int64_t* latest = nullptr;
    if (slide_steps > 0) {
      latest = state + static_cast<uint64_t>(total[bins]++) % slide_steps * bins;
      std::transform(total, total + bins, latest, total, std::minus());
      std::fill_n(latest, bins, 0);
    }
    for (int64_t row = 0; row < label.numel(); ++row) {
      const T score = predict.data<T>()[(row + 1) * width - 1];
      SCULL_ENFORCE(score >= 0 && score <= 1, "Predict must be in [0, 1], and has ", score);
      if (is_positive ? labels[row] <= 0 : labels[row] != 0) continue;
      const auto bin = std::min(static_cast<int64_t>(score * num_thresholds), bins - 1);
      if (latest) ++latest[bin];
      if (!is_padding) ++total[bin];
    }
    return total;
  };
  const int64_t* positive = update(stat_pos, true, stat_pos_out);
  const int64_t* negative = update(stat_neg, false, stat_neg_out);
  *ctx.template Alloc<double>(auc) = AreaUnderCurve(positive, negative, bins);
}

}  // namespace

SCULL_REGISTER_KERNEL(auc, CPU, ALL_LAYOUT, Auc, float);

}  // namespace scull
