// Interpolation, and the sums and concatenations that enlarge images as they read them.

#include "kernels/common/device/floats.h"
#include "kernels/common/strided.h"
#include "ops/vision/interpolate.h"

namespace scull {
namespace {

// NHWC images that broadcast, once each pixel has been repeated `factor` times both ways.
struct EnlargedImages {
  EnlargedImages(const DenseTensor* tensor, int64_t times) : data(tensor), factor(times) {
    if (!tensor) return;
    DDim dims = tensor->dims();
    while (dims.size() < 4) dims.insert(0, 1);
    for (int axis = 0; axis < 4; ++axis) steps[axis] = dims[axis] == 1 ? 0 : dims.Strides()[axis];
  }

  template <int N>
  SCULL_DEVICE Lanes<N> Load(const PixelChannel& at) const {
    const int64_t y = factor == 1 ? at.y : at.y / factor, x = factor == 1 ? at.x : at.x / factor;
    return data.Load<N>(at.n * steps[0] + y * steps[1] + x * steps[2] + at.channel * steps[3],
                        steps[3]);
  }

  Floats data;
  int64_t factor;
  std::array<int64_t, 4> steps{};
};

struct AddEnlarged {
  template <int N>
  SCULL_DEVICE void Run(int64_t i) const {
    const PixelChannel at(i, height, width, channels);
    const Lanes<N> enlarged = small.Load<N>(at);
    const Lanes<N> gates = gate.data ? gate.Load<N>(at) : Lanes<N>();
    Lanes<N> sums = base.Load<N>(at);
    for (int k = 0; k < N; ++k) sums[k] = sums[k] * (gate.data ? gates[k] : 1) + enlarged[k];
    output.Store<N>(i, sums);
  }

  int64_t height, width, channels;
  EnlargedImages small, base, gate;
  FloatOutput output;
};

void UpsampleAdd(const PlaceContext& ctx, const DenseTensor& x, const DenseTensor& base,
                 const DenseTensor* gate, const ExecutionContext& op, DenseTensor* out) {
  const DDim& dims = out->dims();
  const AddEnlarged add{dims[1],
                        dims[2],
                        dims[3],
                        {&x, op.Attr<int>("factor")},
                        {&base, 1},
                        {gate, 1},
                        FloatOutput(ctx, out)};
  LaunchLanes(ctx, out->numel(), SuitsFours(dims[3], add.small.data, add.base.data, add.gate.data),
              add);
}

struct PlaceEnlarged {
  template <int N>
  SCULL_DEVICE void Run(int64_t i) const {
    const PixelChannel at(i, height, width, channels);
    const int64_t pixel = (at.n * height + at.y) * width + at.x;
    output.Store<N>(pixel * all_channels + at.channel, part.Load<N>(at));
  }

  int64_t height, width, channels, all_channels;
  EnlargedImages part;
  FloatOutput output;  // from the part's first channel on
};

void UpsampleConcat(const PlaceContext& ctx, InputList parts, Ints factors, DenseTensor* out) {
  const DDim& dims = out->dims();
  FloatOutput rest(ctx, out);
  for (size_t i = 0; i < parts.size(); ++i) {
    const int64_t channels = parts[i].dims()[3];
    const PlaceEnlarged place{dims[1], dims[2], channels, dims[3], {&parts[i], factors[i]}, rest};
    LaunchLanes(ctx, dims.Product(0, 3) * channels,
                dims[3] % 4 == 0 && SuitsFours(channels, place.part.data, rest), place);
    rest = rest.From(channels);
  }
}

struct ResizeSpec : InterpolateSpec {
  explicit ResizeSpec(const ExecutionContext& context)
      : InterpolateSpec(context, Image(context.GetInputDim("X"), !context.Attr<bool>("is_planar")),
                        context.Attr<bool>("steps_by_scale")) {}
};

// Each plane of a planar image counts as an image of one channel.
struct ResizePixel {
  template <int N>
  SCULL_DEVICE void Run(int64_t i) const {
    const int64_t channels = resize.in.pixel_stride();
    const PixelChannel at(i, resize.out.size[kHeight], resize.out.size[kWidth], channels);
    const InterpolationTaps ys = resize.Taps(kHeight, at.y), xs = resize.Taps(kWidth, at.x);
    const auto load = [&](int y, int x) {
      const int64_t row = at.n * resize.in.size[kHeight] + ys.index[y];
      return input.Load<N>((row * resize.in.size[kWidth] + xs.index[x]) * channels + at.channel);
    };
    Lanes<N> result = load(0, 0);
    if (resize.method == Interpolation::kLinear) {
      const Lanes<N> right = load(0, 1), below = load(1, 0), across = load(1, 1);
      for (int k = 0; k < N; ++k) {
        result[k] = (result[k] * xs.weight[0] + right[k] * xs.weight[1]) * ys.weight[0] +
                    (below[k] * xs.weight[0] + across[k] * xs.weight[1]) * ys.weight[1];
      }
    }
    output.Store<N>(i, result);
  }

  InterpolateSpec resize;
  Floats input;
  FloatOutput output;
};

void FusedResize(const PlaceContext& ctx, const DenseTensor& x, const ResizeSpec& spec,
                 DenseTensor* out) {
  const ResizePixel resize{spec, Floats(x), FloatOutput(ctx, out)};
  LaunchLanes(ctx, out->numel(), SuitsFours(spec.in.pixel_stride(), resize.input), resize);
}

}  // namespace

SCULL_FLOATS_KERNEL(_upsample_add, UpsampleAdd);
SCULL_FLOATS_KERNEL(_upsample_concat, UpsampleConcat);
SCULL_FLOATS_KERNEL(_resize, FusedResize);

}  // namespace scull
