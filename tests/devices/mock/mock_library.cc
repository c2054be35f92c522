// Stands in for BLAS, a convolution library and a sort, and refuses what they would refuse.

#include <algorithm>

#include "kernels/common/device/library.h"

namespace scull {
namespace {

// Every library declines something.
constexpr int64_t kMostDilation = 64;

void Require(bool condition, const char* what) {
  if (!condition) Fail(StatusCode::kInternal, "a library was given ", what);
}

// Converting float16 is slow on a CPU, so the operands are widened once, beforehand.
DenseTensor Widened(const MockContext& ctx, const void*& data, int64_t count) {
  DenseTensor wide(DataType::kFloat32, {count});
  float* target = ctx.Alloc<float>(&wide);
  ctx.Launch(count, [=, source = data](int64_t i) {
    target[i] = static_cast<float>(static_cast<const float16*>(source)[i]);
  });
  data = target;
  return wide;
}

template <typename T, typename Result>
void Multiply(const MockContext& ctx, const Gemm& gemm) {
  ctx.Launch(int64_t{gemm.batch} * gemm.n * gemm.m, [gemm](int64_t i) {
    const int64_t row = i % gemm.m, column = i / gemm.m % gemm.n, batch = i / gemm.m / gemm.n;
    const int64_t a_step = gemm.a.transposed ? 1 : gemm.a.leading;
    const int64_t b_step = gemm.b.transposed ? gemm.b.leading : 1;
    const T* a = static_cast<const T*>(gemm.a.data) + batch * gemm.a.stride +
                 row * (gemm.a.transposed ? gemm.a.leading : 1);
    const T* b = static_cast<const T*>(gemm.b.data) + batch * gemm.b.stride +
                 column * (gemm.b.transposed ? 1 : gemm.b.leading);
    T sum = 0;
    for (int k = 0; k < gemm.k; ++k) sum += a[k * a_step] * b[k * b_step];
    static_cast<Result*>(gemm.c)[i] = Result(static_cast<T>(gemm.alpha) * sum);
  });
}

struct MockGemm final : LibraryPlan<Gemm> {
  bool Run(const MockContext& ctx, const Gemm& job) const override {
    Gemm gemm = job;
    const auto widen = [&](Gemm::Operand& matrix, int64_t rows, int64_t columns) {
      if (matrix.transposed) std::swap(rows, columns);
      const int64_t extent =
          (job.batch - 1) * matrix.stride + (columns - 1) * matrix.leading + rows;
      return job.dtype == DataType::kFloat16 ? Widened(ctx, matrix.data, extent) : DenseTensor();
    };
    const DenseTensor a = widen(gemm.a, job.m, job.k), b = widen(gemm.b, job.k, job.n);
    if (job.result_dtype == DataType::kFloat16) Multiply<float, float16>(ctx, gemm);
    if (job.result_dtype == DataType::kFloat32) Multiply<float, float>(ctx, gemm);
    if (job.result_dtype == DataType::kFloat64) Multiply<double, double>(ctx, gemm);
    return true;
  }
};

// The sum for one output, from the definition.
float Convolved(const Convolution& job, int64_t n, int64_t channel,
                const std::array<int64_t, 3>& to) {
  const ConvSpec& conv = job.spec;
  const int64_t ins = conv.in.channels / conv.groups, outs = conv.out.channels / conv.groups;
  const int64_t first = channel / outs * ins, taps = conv.taps(), step = conv.in.channel_stride();
  const auto source = [&](int at, int64_t tap) {
    const WindowAxis& axis = conv.window[at];
    const int64_t reach = to[at] + axis.pad_before - tap * axis.dilation;
    const int64_t from = !conv.transposed           ? axis.Start(to[at]) + tap * axis.dilation
                         : reach % axis.stride == 0 ? reach / axis.stride
                                                    : -1;
    return from < conv.in.size[at] ? from : -1;
  };
  const int64_t weight_step = conv.in.channels_last ? 1 : conv.transposed ? outs * taps : taps;
  const float* filter = static_cast<const float*>(job.filter) +
                        (conv.transposed ? first * outs + channel % outs : channel * ins) * taps;
  float sum = 0;
  for (int64_t kz = 0, tap = 0; kz < conv.window[kDepth].size; ++kz) {
    for (int64_t ky = 0; ky < conv.window[kHeight].size; ++ky) {
      for (int64_t kx = 0; kx < conv.window[kWidth].size; ++kx, ++tap) {
        const int64_t z = source(kDepth, kz), y = source(kHeight, ky), x = source(kWidth, kx);
        if (z < 0 || y < 0 || x < 0) continue;
        const float* input =
            static_cast<const float*>(job.input) + conv.in.Offset(n, first, z, y, x);
        const float* weights = filter + tap * (conv.in.channels_last ? ins : 1);
        for (int64_t c = 0; c < ins; ++c) sum += input[c * step] * weights[c * weight_step];
      }
    }
  }
  return sum;
}

struct MockConv final : LibraryPlan<Convolution> {
  bool Run(const MockContext& ctx, const Convolution& given) const override {
    Convolution job = given;
    const bool is_half = job.dtype == DataType::kFloat16;
    const DenseTensor input =
        is_half ? Widened(ctx, job.input, job.spec.in.dims().Product()) : DenseTensor();
    const DenseTensor filter =
        is_half ? Widened(ctx, job.filter, FilterDims(job.spec).Product()) : DenseTensor();
    ctx.Launch(job.spec.out.batch * job.spec.out.pixels(), [job, is_half](int64_t pixel) {
      const Image& out = job.spec.out;
      const int64_t n = pixel / out.pixels(), row = pixel / out.size[kWidth];
      const std::array to{row / out.size[kHeight] % out.size[kDepth], row % out.size[kHeight],
                          pixel % out.size[kWidth]};
      for (int64_t channel = 0; channel < out.channels; ++channel) {
        const int64_t i = out.Offset(n, channel, to[kDepth], to[kHeight], to[kWidth]);
        const float sum = Convolved(job, n, channel, to);
        if (is_half) static_cast<float16*>(job.output)[i] = float16(sum);
        if (!is_half) static_cast<float*>(job.output)[i] = sum;
      }
    });
    return true;
  }
};

}  // namespace

PlanCache& PlansOf(const MockContext& ctx) { return ctx.plans(); }

std::shared_ptr<LibraryPlan<Gemm>> PlanInLibrary(const MockContext&, const Gemm& gemm) {
  ++mock_counters().plans;
  Require(gemm.m > 0 && gemm.n > 0 && gemm.k > 0 && gemm.batch > 0, "an empty product");
  Require(gemm.a.leading >= (gemm.a.transposed ? gemm.k : gemm.m) &&
              gemm.b.leading >= (gemm.b.transposed ? gemm.n : gemm.k),
          "columns that overlap");
  return std::make_shared<MockGemm>();
}

std::shared_ptr<LibraryPlan<Convolution>> PlanInLibrary(const MockContext&,
                                                        const Convolution& job) {
  ++mock_counters().plans;
  const ConvSpec& conv = job.spec;
  Require(SuitsLibrary(conv), "a bad shape, or uneven padding");
  Require(conv.in.channels_last == conv.out.channels_last &&
              !(conv.in.channels_last && conv.transposed),
          "a bad layout");
  const auto is_wide = [](const WindowAxis& axis) { return axis.dilation > kMostDilation; };
  return std::ranges::any_of(conv.window, is_wide) ? nullptr : std::make_shared<MockConv>();
}

void SortPairs(const MockContext& ctx, int bits, DenseTensor* keys, DenseTensor* values) {
  auto* key = static_cast<uint64_t*>(ctx.Alloc(keys));
  int64_t* value = values->data<int64_t>();
  ctx.Launch(1, [=, count = keys->numel()](int64_t) {
    std::vector<std::pair<uint64_t, int64_t>> pairs;
    for (int64_t i = 0; i < count; ++i) pairs.emplace_back(key[i], value[i]);
    std::ranges::stable_sort(pairs, {},
                             [&](const auto& pair) { return pair.first << (64 - bits); });
    for (int64_t i = 0; i < count; ++i) std::tie(key[i], value[i]) = pairs[i];
  });
}

}  // namespace scull
