#include "ops/vision/anchors.h"
#include "kernels/common/strided.h"

namespace scull {
namespace {

template <typename T, typename Context>
void Anchors(const Context& ctx, const DenseTensor&, const AnchorSpec& spec, DenseTensor* boxes,
             DenseTensor* variances) {
  const DenseTensor table = OnPlace(ctx, spec.boxes);
  const float* offsets = table.data<float>();
  const int64_t per_cell = table.numel();
  const AnchorGrid grid = spec.grid;
  T* box = ctx.template Alloc<T>(boxes);
  T* variance = ctx.template Alloc<T>(variances);
  const auto fill_cell = [=] SCULL_DEVICE(int64_t cell) {
    const int64_t position[] = {cell % grid.columns, cell / grid.columns};
    for (int64_t k = 0; k < per_cell; ++k) {
      const T centre =
          static_cast<T>(position[k % 2]) * grid.step[k % 2] + grid.first_centre[k % 2];
      box[cell * per_cell + k] = std::clamp<T>((centre + offsets[k]) / grid.unit[k % 2],
                                               grid.lowest[k % 4], grid.highest[k % 4]);
      variance[cell * per_cell + k] = grid.variances[k % 4];
    }
  };
  ctx.Launch(grid.rows * grid.columns, fill_cell, static_cast<double>(per_cell));
}

template <typename T, typename Context>
void Priors(const Context& ctx, const DenseTensor& input, const DenseTensor&,
            const AnchorSpec& spec, DenseTensor* boxes, DenseTensor* variances) {
  Anchors<T>(ctx, input, spec, boxes, variances);
}

}  // namespace

SCULL_COMMON_KERNEL(prior_box, Priors, SCULL_REALS);
SCULL_COMMON_KERNEL(density_prior_box, Priors, SCULL_REALS);
SCULL_COMMON_KERNEL(anchor_generator, Anchors, SCULL_REALS);

}  // namespace scull
