// Fused convolutions on a device. The filter alone chooses the method, which sets how it is packed.

#include "ops/fused/conv.h"

#include "kernels/common/device/fused/conv_methods.h"

namespace scull {
namespace {

enum class ConvMethod { kThreads, kPatches, kSpreading, kLibrary };

constexpr int64_t kShallow = 32;  // multiplications for one output, too few to be worth a product
constexpr int64_t kRowUnit = 8;   // tensor cores read rows of so many float16s

ConvMethod ChooseMethod(const fused::FilterSpec& filter) {
  const int64_t taps = filter.shape[2] * filter.shape[3], ins = filter.in_channels / filter.groups;
  if (filter.transposed) {
    constexpr int64_t kMostOverlap = 16;  // the shares take so many times the output's memory
    const int64_t overlap = (taps - 1) / (filter.strides[0] * filter.strides[1]) + 1;
    return ins * overlap <= kShallow || overlap > kMostOverlap ? ConvMethod::kThreads
                                                               : ConvMethod::kSpreading;
  }
  if (filter.groups > 1) return ins == 1 ? ConvMethod::kThreads : ConvMethod::kLibrary;
  if (taps == 1) return ConvMethod::kPatches;
  if (ins * taps <= kShallow) return ConvMethod::kThreads;
  const bool has_whole_rows = ins % kRowUnit == 0 && filter.out_channels % kRowUnit == 0;
  return has_whole_rows ? ConvMethod::kLibrary : ConvMethod::kPatches;
}

struct Packing {
  explicit Packing(const fused::FilterSpec& filter)
      : method(ChooseMethod(filter)),
        outs(filter.out_channels),
        taps(filter.shape[2] * filter.shape[3]),
        ins(filter.in_channels / filter.groups),
        size(outs * taps * ins) {
    if (filter.transposed) {
      steps = {1, outs, taps * outs};
    } else if (method == ConvMethod::kThreads) {
      steps = {1, ins * outs, outs};
    } else {
      const int64_t unit = method == ConvMethod::kPatches ? kRowUnit : 1;
      steps = {((taps * ins - 1) / unit + 1) * unit, ins, 1};
      size = outs * steps.out;
    }
  }

  ConvMethod method;
  int64_t outs, taps, ins, size;
  FilterSteps steps = {};
};

struct PackPlan : fused::FilterSpec {
  explicit PackPlan(const ExecutionContext& context) : FilterSpec(context), packing(*this) {}
  Packing packing;
};

template <typename T, typename Context>
void PackFilter(const Context& ctx, const DenseTensor& filter, const DenseTensor* scale,
                const PackPlan& plan, DenseTensor* out) {
  const Packing p = plan.packing;
  const Floats weights(filter), scales(scale);
  const FloatOutput packed = AllocPacked(ctx, p.size, out);
  const bool transposed = plan.transposed;
  ctx.Launch(filter.numel(), [=] SCULL_DEVICE(int64_t i) {
    const int64_t pair = i / p.taps;
    const int64_t channel = transposed ? pair % p.outs : pair / p.ins;
    const int64_t in = transposed ? pair / p.outs : pair % p.ins;
    packed.Set(channel * p.steps.out + i % p.taps * p.steps.tap + in * p.steps.in,
               scales ? weights[i] * scales[channel] : weights[i]);
  });
}

struct FusedConvPlan : fused::FusedConvSpec {
  explicit FusedConvPlan(const ExecutionContext& context)
      : FusedConvSpec(context), packing(filter), used(packing.method) {}

  std::string Describe() const {
    constexpr const char* kNames[] = {"direct", "matrix product", "matrix product, spread",
                                      "library"};
    return kNames[static_cast<int>(used)];
  }

  Packing packing;
  mutable ConvMethod used;  // a library declines only when it is called
};

bool ConvolveInLibrary(const PlaceContext& ctx, const ConvJob& job) {
  const Convolution call{job.conv, job.filter.dtype(), job.input.data(), job.filter.data(),
                         job.output.data()};
  if (!SuitsLibrary(job.conv) || !RunInLibrary(ctx, call)) return false;
  const Image& out = job.conv.out;
  ApplyEpilogue(ctx, job.epilogue, job.output, out.dims().Product(), out.channels, job.output);
  return true;
}

// Returns the method that it took.
ConvMethod Convolve(const PlaceContext& ctx, ConvMethod method, const ConvJob& job) {
  if (method == ConvMethod::kLibrary && !ConvolveInLibrary(ctx, job)) {
    method = job.conv.groups == 1 ? ConvMethod::kPatches : ConvMethod::kThreads;
  }
  if (method == ConvMethod::kThreads) ConvolveByThreads(ctx, job);
  if (method == ConvMethod::kPatches) ConvolveByPatches(ctx, job);
  if (method == ConvMethod::kSpreading) ConvolveBySpreading(ctx, job);
  return method;
}

void FusedConv(const PlaceContext& ctx, const DenseTensor& x, const DenseTensor& filter,
               const DenseTensor* bias, const DenseTensor* slopes, const DenseTensor* residual,
               const FusedConvPlan& plan, DenseTensor* out) {
  const Packing& packing = plan.packing;
  SCULL_ENFORCE_GE(filter.numel(), packing.size, "size of the packed filter");
  const bool reads_either =
      packing.method == ConvMethod::kThreads || packing.method == ConvMethod::kPatches;
  const DenseTensor input = reads_either ? x : InPrecision(ctx, x, filter.dtype());
  WithEpilogue(ctx, plan.conv.out.dims(), {bias, slopes, residual}, plan.activation, out,
               [&](FloatOutput output, const Epilogue& epilogue) {
                 plan.used = Convolve(
                     ctx, packing.method,
                     {plan.conv, packing.steps, Floats(input), Floats(filter), epilogue, output});
               });
}

}  // namespace

SCULL_COMMON_KERNEL(_pack_filter, PackFilter, float);
SCULL_FLOATS_KERNEL(_conv2d, FusedConv);

}  // namespace scull
