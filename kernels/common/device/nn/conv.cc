// The plain convolutions on a device, whose filters are in Paddle's layout.

#include "kernels/common/device/library.h"
#include "kernels/common/nn/direct_conv.h"
#include "ops/fused/epilogue.h"

namespace scull {
namespace {

// Copies images into another layout, or into larger ones that have `margin` of zeros before them.
struct MovePixels {
  SCULL_DEVICE void operator()(const ImageRun& at) const {
    const int64_t z = at.z - margin[kDepth], y = at.y - margin[kHeight];
    const int64_t x = at.begin - margin[kWidth];
    const bool is_inside = z >= 0 && z < from.size[kDepth] && y >= 0 && y < from.size[kHeight] &&
                           x >= 0 && x < from.size[kWidth];
    const float value = is_inside ? input[from.Offset(at.n, at.channel, z, y, x)] : 0;
    output[to.Offset(at.n, at.channel, at.z, at.y, at.begin)] =
        bias ? value + bias[at.channel] : value;
  }

  Image from, to;
  std::array<int64_t, 3> margin;
  const float* input;
  const float* bias;
  float* output;
};

// The library gets channels first, like the filter. Uneven padding is written out.
struct PlainConvPlan {
  explicit PlainConvPlan(const ExecutionContext& context) : conv(context), inner(conv) {
    inner.in.channels_last = inner.out.channels_last = false;
    moves_input = conv.in.channels_last;
    for (int at = 0; at < 3 && !conv.transposed; ++at) {
      if (HasEvenPadding(conv, at)) continue;
      WindowAxis& axis = inner.window[at];
      margin[at] = std::exchange(axis.pad_before, 0);
      inner.in.size[at] = axis.Start(conv.out.size[at] - 1) + axis.extent();
      moves_input = true;
    }
    constexpr int64_t kMostGrowth = 64;  // padding can be made as large as one likes
    const auto is_modest = [](int64_t size) { return size <= kLargestExtent; };
    uses_library = std::ranges::all_of(inner.in.size, is_modest) && SuitsLibrary(inner) &&
                   inner.in.pixels() / kMostGrowth <= conv.in.pixels() &&
                   conv.in.dims().Product() > 0;
  }

  std::string Describe() const { return uses_library ? "library" : "direct"; }

  ConvSpec conv, inner;
  std::array<int64_t, 3> margin{};
  bool moves_input;
  mutable bool uses_library;  // it declines only when it is called
};

bool ConvolvePlanes(const PlaceContext& ctx, const PlainConvPlan& plan, const float* input,
                    DenseTensor filter, const float* bias, float* output) {
  const ConvSpec &conv = plan.conv, &inner = plan.inner;
  DenseTensor moved(DataType::kFloat32, inner.in.dims()),
      planes(DataType::kFloat32, inner.out.dims());
  if (plan.moves_input || !IsAligned(input)) {
    LaunchRuns(
        ctx, inner.in, 1,
        MovePixels{conv.in, inner.in, plan.margin, input, nullptr, ctx.Alloc<float>(&moved)});
    input = moved.data<float>();
  }
  if (!IsAligned(filter.raw_data())) {
    const DenseTensor view = std::exchange(filter, {});
    DeviceContextPool::Instance().Copy(view, ctx.place(), &filter);
  }
  float* result = conv.out.channels_last ? ctx.Alloc<float>(&planes) : output;
  if (!RunInLibrary(ctx,
                    Convolution{inner, DataType::kFloat32, input, filter.data<float>(), result})) {
    return false;
  }
  if (result != output || bias) {
    LaunchRuns(ctx, conv.out, 1, MovePixels{inner.out, conv.out, {}, result, bias, output});
  }
  return true;
}

template <typename T, typename Context>
void Conv(const Context& ctx, const DenseTensor& input, const DenseTensor& filter,
          const DenseTensor* bias, const PlainConvPlan& plan, DenseTensor* output) {
  if (plan.uses_library) {
    plan.uses_library = ConvolvePlanes(ctx, plan, input.data<T>(), filter, fused::DataOrNull(bias),
                                       ctx.template Alloc<T>(output));
    if (plan.uses_library) return;
  }
  DirectConv<T>(ctx, input, filter, bias, plan.conv, output);
}

}  // namespace

#define SCULL_CONV_KERNELS(op)          \
  SCULL_COMMON_KERNEL(op, Conv, float); \
  SCULL_COMMON_KERNEL(op, DirectConv, double)

SCULL_CONV_KERNELS(conv2d);
SCULL_CONV_KERNELS(depthwise_conv2d);
SCULL_CONV_KERNELS(conv3d);
SCULL_CONV_KERNELS(conv2d_transpose);
SCULL_CONV_KERNELS(depthwise_conv2d_transpose);
SCULL_CONV_KERNELS(conv3d_transpose);

}  // namespace scull
