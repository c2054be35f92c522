// Fused convolutions on a device. A packed filter stays in Paddle's layout.

#include "ops/fused/conv.h"

#include "kernels/common/device/nn/conv.h"

namespace scull {
namespace {

struct FusedPlan : fused::FusedConvSpec, ConvPlan {
  explicit FusedPlan(const ExecutionContext& context)
      : FusedConvSpec(context), ConvPlan(context.device_context<PlaceContext>(), conv) {}
};

template <typename T, typename Context>
void PackFilter(const Context& ctx, const DenseTensor& filter, const DenseTensor* scale,
                const fused::FilterSpec& spec, DenseTensor* out) {
  const int64_t each = spec.shape.Product(spec.transposed ? 2 : 1, 4);
  PackWeight(ctx, filter, scale, spec.out_channels, each, out);
}

template <typename T, typename Context>
void FusedConv(const Context& ctx, const DenseTensor& x, const DenseTensor& filter,
               const DenseTensor* bias, const DenseTensor* slopes, const DenseTensor* residual,
               const FusedPlan& plan, DenseTensor* out) {
  SCULL_ENFORCE_GE(filter.numel(), FilterDims(plan.conv).Product(), "size of the packed filter");
  WithEpilogue(ctx, plan.conv.out.dims(), {bias, slopes, residual}, plan.activation, out,
               [&](float* output, const Epilogue& epilogue) {
                 plan.Run(ctx, x.data<T>(), filter.data<T>(), epilogue, output);
               });
}

}  // namespace

SCULL_COMMON_KERNEL(_pack_filter, PackFilter, float);
SCULL_COMMON_KERNEL(_conv2d, FusedConv, float);

}  // namespace scull
