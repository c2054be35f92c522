#include "kernels/common/pick.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Accuracy(const Context& ctx, const DenseTensor& /*scores*/, const DenseTensor& indices,
              const DenseTensor& label, DenseTensor* accuracy, DenseTensor* correct,
              DenseTensor* total) {
  const int64_t rows = indices.dims()[0], width = indices.dims()[1];
  const IndexReader guesses(indices), labels(label);
  float* share = ctx.template Alloc<float>(accuracy);
  int32_t* hits = ctx.template Alloc<int32_t>(correct);
  int32_t* tries = ctx.template Alloc<int32_t>(total);
  ctx.Launch(1, [=] SCULL_DEVICE(int64_t) {
    *hits = 0;
    for (int64_t row = 0; row < rows; ++row) {
      bool is_hit = false;
      for (int64_t k = 0; k < width; ++k) is_hit |= guesses[row * width + k] == labels[row];
      *hits += is_hit;
    }
    *tries = static_cast<int32_t>(rows);
    *share = rows == 0 ? 0 : static_cast<float>(*hits) / static_cast<float>(rows);
  });
}

}  // namespace

SCULL_COMMON_KERNEL(accuracy, Accuracy, AnyType);

}  // namespace scull
