#include <cmath>

#include "kernels/common/place.h"

namespace scull {
namespace {

template <typename T, typename Context>
void DecodeAndAssign(const Context& ctx, const DenseTensor& prior_box, const DenseTensor& prior_var,
                     const DenseTensor& target_box, const DenseTensor& box_score, float clip,
                     DenseTensor* decode_box, DenseTensor* assign_box) {
  const T* priors = prior_box.data<T>();
  const T* variances = prior_var.data<T>();
  const T* deltas = target_box.data<T>();
  const T* scores = box_score.data<T>();
  T* decoded = ctx.template Alloc<T>(decode_box);
  T* assigned = ctx.template Alloc<T>(assign_box);
  const int64_t classes = box_score.dims()[1];
  const auto decode = [=] SCULL_DEVICE(int64_t row) {
    const T* prior = priors + 4 * row;
    const T* best = prior;
    T best_score = -1;
    for (int64_t i = row * classes; i < (row + 1) * classes; ++i) {
      for (int axis = 0; axis < 2; ++axis) {
        const T size = prior[axis + 2] - prior[axis] + 1;
        const T centre = variances[axis] * deltas[4 * i + axis] * size + (prior[axis] + size / 2);
        const T growth = variances[axis + 2] * deltas[4 * i + axis + 2];
        const T half = std::exp(growth > clip ? clip : growth) * size / 2;
        decoded[4 * i + axis] = centre - half;
        decoded[4 * i + axis + 2] = centre + half - 1;
      }
      if (i > row * classes && scores[i] > best_score) {
        best_score = scores[i];
        best = decoded + 4 * i;
      }
    }
    for (int k = 0; k < 4; ++k) assigned[4 * row + k] = best[k];
  };
  ctx.Launch(prior_box.dims()[0], decode, 4 + 30 * static_cast<double>(classes));
}

}  // namespace

SCULL_COMMON_KERNEL(box_decoder_and_assign, DecodeAndAssign, float);

}  // namespace scull
