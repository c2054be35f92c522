// Convolutions on a device. Filters stay in Paddle's layout.

#include "kernels/common/device/nn/conv.h"

#include <atomic>
#include <climits>

#include "framework/core/log.h"
#include "kernels/common/nn/direct_conv.h"

namespace scull {
namespace {

struct Position {
  int n, channel, z, y, x;
};

// Where the i-th stored element lies. A GPU divides 32-bit numbers several times faster.
SCULL_DEVICE Position Locate(const Image& image, int64_t i) {
  auto rest = static_cast<uint32_t>(i);
  const auto take = [&rest](int64_t size) {
    const uint32_t index = rest % static_cast<uint32_t>(size);
    rest /= static_cast<uint32_t>(size);
    return static_cast<int>(index);
  };
  Position at{};
  if (image.channels_last) at.channel = take(image.channels);
  at.x = take(image.size[kWidth]);
  at.y = take(image.size[kHeight]);
  if (image.size[kDepth] > 1) at.z = take(image.size[kDepth]);
  if (!image.channels_last) at.channel = take(image.channels);
  at.n = static_cast<int>(rest);
  return at;
}

SCULL_DEVICE bool IsInside(int64_t index, int64_t size) { return index >= 0 && index < size; }

// Gives `to` the pixel at which each of `sampling`'s windows starts in `from`, or 0 in the padding.
struct Resample {
  SCULL_DEVICE void operator()(int64_t i) const {
    const Position at = Locate(to, i);
    const int64_t z = sampling[kDepth].Start(at.z);
    const int64_t y = sampling[kHeight].Start(at.y);
    const int64_t x = sampling[kWidth].Start(at.x);
    const bool is_inside = IsInside(z, from.size[kDepth]) && IsInside(y, from.size[kHeight]) &&
                           IsInside(x, from.size[kWidth]);
    output[i] = is_inside ? input[from.Offset(at.n, at.channel, z, y, x)] : 0;
  }

  Image from, to;
  SlidingWindow sampling;
  const float* input;
  float* output;
};

// Applies the epilogue, and changes the layout if the images' differ.
struct Finish {
  SCULL_DEVICE void operator()(int64_t i) const {
    const Position at = Locate(to, i);
    output[i] = epilogue(input[from.Offset(at.n, at.channel, at.z, at.y, at.x)], i, at.channel);
  }

  Image from, to;
  Epilogue epilogue;
  const float* input;
  float* output;
};

// So little arithmetic for each byte that one pass, epilogue included, is the best there is.
struct Depthwise {
  SCULL_DEVICE void operator()(int64_t i) const {
    const Position at = Locate(conv.out, i);
    const WindowAxis& rows = conv.window[kHeight];
    const WindowAxis& columns = conv.window[kWidth];
    const float* plane = input + conv.in.Offset(at.n, at.channel / multiplier);
    const float* weights = filter + at.channel * conv.taps();
    float sum = 0;
    for (int ky = 0; ky < rows.size; ++ky, weights += columns.size) {
      const int64_t y = rows.Start(at.y) + ky * rows.dilation;
      if (!IsInside(y, conv.in.size[kHeight])) continue;
      for (int kx = 0; kx < columns.size; ++kx) {
        const int64_t x = columns.Start(at.x) + kx * columns.dilation;
        if (!IsInside(x, conv.in.size[kWidth])) continue;
        sum += weights[kx] * plane[(y * conv.in.size[kWidth] + x) * conv.in.pixel_stride()];
      }
    }
    output[i] = epilogue(sum, i, at.channel);
  }

  ConvSpec conv;
  int multiplier;
  Epilogue epilogue;
  const float* input;
  const float* filter;
  float* output;
};

bool FitsInt(const DDim& dims) {
  double count = 1;
  for (const int64_t size : dims) count *= static_cast<double>(size);
  return count > 0 && count <= INT_MAX;
}

// Whether a window with `pad_before` at both ends makes the right number of stops.
bool HasEvenPadding(const ConvSpec& conv, int at) {
  const WindowAxis& axis = conv.window[at];
  const int64_t padded = FieldOf(conv).size[at] + 2 * axis.pad_before;
  return padded >= axis.extent() && padded <= INT_MAX &&
         (padded - axis.extent()) / axis.stride + 1 == StopsOf(conv).size[at];
}

// Once in a process, since a model may have many such ops, and each is planned for every new shape.
void WarnOfRefusal(const Place& place, const ConvSpec& conv) {
  static std::atomic_flag has_warned;
  if (has_warned.test_and_set()) return;
  Warn(StrCat("the convolution library of ", place, " declined an input of ", conv.in.dims(),
              " with a filter of ", FilterDims(conv),
              ". What it declines runs as a slow loop, which a profile calls 'direct'"));
}

}  // namespace

ConvPlan::ConvPlan(const PlaceContext& ctx, const ConvSpec& conv) : conv_(conv), inner_(conv) {
  if (!FitsInt(conv.in.dims()) || !FitsInt(conv.out.dims()) || !FitsInt(FilterDims(conv))) return;
  const bool is_pointwise = conv.taps() == 1 && conv.groups == 1 && conv.out.channels_last;
  if (!conv.transposed && conv.groups == conv.in.channels && conv.in.spatial_rank == 2) {
    method_ = Method::kDepthwise;
  } else if (!conv.transposed && is_pointwise) {
    PlanProduct();
  } else {
    PlanLibrary(ctx);
  }
}

void ConvPlan::Run(const PlaceContext& ctx, const float* input, const float* filter,
                   const Epilogue& epilogue, float* output) const {
  const int64_t count = conv_.out.dims().Product();
  if (method_ == Method::kDepthwise) {
    const auto multiplier = static_cast<int>(conv_.out.channels / conv_.groups);
    return ctx.Launch(count, Depthwise{conv_, multiplier, epilogue, input, filter, output});
  }
  if (method_ == Method::kProduct) return Multiply(ctx, input, filter, epilogue, output);
  if (method_ == Method::kLibrary && RunLibrary(ctx, input, filter, epilogue, output)) return;
  ConvolveDirectly(ctx, conv_, input, filter, epilogue.bias, output);
  Epilogue rest = epilogue;  // only fused convolutions have more, and their channels are last
  rest.bias = nullptr;
  ApplyEpilogue(ctx, rest, output, count, conv_.out.channels, output);
}

std::string ConvPlan::Describe() const {
  if (method_ == Method::kLibrary) return library_->Describe();
  return method_ == Method::kDepthwise ? "depthwise"
         : method_ == Method::kProduct ? "matrix product"
                                       : "direct";
}

// The pixels that the 1x1 window stops at are the rows of a matrix.
void ConvPlan::PlanProduct() {
  inner_.in.size = conv_.out.size;
  inner_.in.channels_last = true;
  if (!FitsInt(inner_.in.dims())) return;
  sampling_ = conv_.window;
  const auto moves = [](const WindowAxis& axis) { return axis.stride > 1 || axis.pad_before > 0; };
  resamples_ = !conv_.in.channels_last || conv_.in.size != conv_.out.size ||
               std::ranges::any_of(sampling_, moves);
  method_ = Method::kProduct;
}

// Without TF32, cuDNN's fast float32 methods want channels first. Uneven padding is written out.
void ConvPlan::PlanLibrary(const PlaceContext& ctx) {
  inner_.in.channels_last = inner_.out.channels_last = false;
  resamples_ = conv_.in.channels_last;
  for (int at = 0; at < 3; ++at) {
    if (HasEvenPadding(conv_, at)) continue;
    if (conv_.transposed) return;
    WindowAxis& axis = inner_.window[at];
    sampling_[at].pad_before = axis.pad_before;
    axis.pad_before = axis.pad_after = 0;
    inner_.in.size[at] = axis.Start(conv_.out.size[at] - 1) + axis.extent();
    resamples_ = true;
  }
  constexpr int64_t kMostGrowth = 64;  // padding can be made as large as one likes
  if (conv_.in.spatial_rank < 2 || !FitsInt(inner_.in.dims()) ||
      inner_.in.pixels() > kMostGrowth * conv_.in.pixels()) {
    return;
  }
  library_ = PlanLibraryConv(ctx, inner_);
  if (!library_) return WarnOfRefusal(ctx.place(), conv_);
  method_ = Method::kLibrary;
}

// The input as `inner_` wants it, in `copy` if that takes one.
const float* ConvPlan::InnerInput(const PlaceContext& ctx, const float* input,
                                  DenseTensor* copy) const {
  if (!resamples_ && IsAligned(input)) return input;
  float* resampled = ctx.Alloc<float>(&copy->Resize(inner_.in.dims()));
  ctx.Launch(copy->numel(), Resample{conv_.in, inner_.in, sampling_, input, resampled});
  return resampled;
}

// Stored by columns, the output is the filter's transpose times the input.
void ConvPlan::Multiply(const PlaceContext& ctx, const float* input, const float* filter,
                        const Epilogue& epilogue, float* output) const {
  const auto ins = static_cast<int>(conv_.in.channels);
  const auto outs = static_cast<int>(conv_.out.channels);
  const auto pixels = static_cast<int>(conv_.out.batch * conv_.out.pixels());
  DenseTensor copy;
  const float* rows = InnerInput(ctx, input, &copy);
  RunGemm(ctx, Gemm<float>{
                   outs, pixels, ins, 1, {filter, true, ins, 0}, {rows, false, ins, 0}, output, 1});
  ApplyEpilogue(ctx, epilogue, output, int64_t{pixels} * outs, outs, output);
}

bool ConvPlan::RunLibrary(const PlaceContext& ctx, const float* input, const float* filter,
                          const Epilogue& epilogue, float* output) const {
  if (!IsAligned(filter) || !IsAligned(output)) return false;
  DenseTensor copy;
  DenseTensor planes(DataType::kFloat32, inner_.out.dims());
  float* result = conv_.out.channels_last ? ctx.Alloc<float>(&planes) : output;
  if (!library_->Run(ctx, InnerInput(ctx, input, &copy), filter, result)) {
    WarnOfRefusal(ctx.place(), conv_);
    method_ = Method::kDirect;
    return false;
  }
  if (result != output || !epilogue.is_empty()) {
    ctx.Launch(planes.numel(), Finish{inner_.out, conv_.out, epilogue, result, output});
  }
  return true;
}

namespace {

struct PlainPlan : ConvPlan {
  explicit PlainPlan(const ExecutionContext& context)
      : ConvPlan(context.device_context<PlaceContext>(), ConvSpec(context)) {}
};

template <typename T, typename Context>
void Conv(const Context& ctx, const DenseTensor& input, const DenseTensor& filter,
          const DenseTensor* bias, const PlainPlan& plan, DenseTensor* output) {
  plan.Run(ctx, input.data<T>(), filter.data<T>(), Epilogue{DataOrNull(bias)},
           ctx.template Alloc<T>(output));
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
