#include "ops/fused/integer.h"
#include "kernels/cpu/fused/conv_sizes.h"
#include "kernels/cpu/fused/tuned.h"
#include "kernels/cpu/simd/integer_conv.h"
#include "ops/fused/matmul.h"

namespace scull::tuned {
namespace {

static_assert(simd::kPanelHeaderRows == 1 + fused::kChannelRows);

template <typename From, typename To, typename How>
void ConvertAll(const CPUContext& ctx, void (*convert)(How, const From*, int64_t, To*),
                std::type_identity_t<How> how, const From* in, int64_t count, To* out) {
  ctx.ParallelFor(count, kNanosPerElement / 2, [&](int64_t begin, int64_t end, int) {
    convert(how, in + begin, end - begin, out + begin);
  });
}

template <typename T, typename Context>
void RoundToLevels(const Context& ctx, const DenseTensor& x,
                   const InPlace<fused::RoundingSpec>& spec, DenseTensor* out) {
  ConvertAll(ctx, simd::Round, spec.rounding, x.data<T>(), x.numel(), spec.Alloc(ctx, out));
}

template <typename T, typename Context>
void QuantizeToBytes(const Context& ctx, const DenseTensor& x, const fused::RoundingSpec& spec,
                     DenseTensor* out) {
  ConvertAll(ctx, simd::Quantize, spec.rounding, x.data<T>(), x.numel(),
             ctx.template Alloc<int8_t>(out));
}

template <typename T, typename Context>
void PackLevels(const Context& ctx, const DenseTensor& levels, const DenseTensor& channels,
                const fused::FilterSpec& spec, DenseTensor* out) {
  const simd::IntegerConv conv(ToConv(spec));
  out->Resize({conv.PackedWords()});
  conv.Pack(levels.data<T>(), channels.data<float>(), ctx.template Alloc<int32_t>(out));
}

struct IntegerPlan {
  IntegerPlan(const ExecutionContext& context, const simd::Conv& shape, const DDim& result)
      : shape(shape), conv(shape), result(result), steps(context) {
    epilogue = {.first = simd::QuickRounding(steps.first),
                .second = simd::QuickRounding(steps.second),
                .last = simd::QuickRounding(steps.last),
                .activation = steps.activation,
                .residual_step = steps.residual_step};
    const simd::Activation& activation = steps.activation;
    if (activation.kind != simd::ActivationKind::kClip || activation.has_affine_step()) return;
    if (steps.last) {  // a rounding clips anyway
      epilogue.last = simd::QuickRounding(steps.last, activation.alpha, activation.beta);
      epilogue.activation = {};
    }
  }

  std::string Describe() const {
    return StrCat(conv.name(), " ", shape.window.height, "x", shape.window.width, " ",
                  shape.in_channels, "->", shape.out_channels);
  }

  simd::Conv shape;
  simd::IntegerConv conv;
  DDim result;
  fused::IntegerSteps steps;
  simd::IntegerEpilogue epilogue;
};

struct IntegerConvPlan : IntegerPlan {
  explicit IntegerConvPlan(const ExecutionContext& context)
      : IntegerConvPlan(context, fused::FusedConvSpec(context)) {}
  IntegerConvPlan(const ExecutionContext& context, const fused::FusedConvSpec& spec)
      : IntegerPlan(context, ToConv(spec), spec.conv.out.dims()) {}
};

// The rows are the pixels of a 1x1 convolution.
struct IntegerLinearPlan : IntegerPlan {
  explicit IntegerLinearPlan(const ExecutionContext& context)
      : IntegerLinearPlan(context, fused::LinearSpec(context)) {}
  IntegerLinearPlan(const ExecutionContext& context, const fused::LinearSpec& spec)
      : IntegerPlan(context, {{.batch = spec.rows}, spec.depth, spec.columns}, spec.result) {}
};

// The steps from the residual on, one after another, for a residual that broadcasts.
void FinishSeparately(const CPUContext& ctx, const fused::IntegerSteps& steps, Shaped result,
                      const DenseTensor& residual, DenseTensor* out) {
  const bool is_levels = residual.dtype() == DataType::kInt8;
  const Temporary reals(ctx, {is_levels ? residual.numel() : 0}), sum(ctx, out->dims());
  if (is_levels) {
    simd::Dequantize(steps.residual_step, residual.data<int8_t>(), residual.numel(), reals.data());
  }
  Broadcast(ctx, simd::BinaryOp::kAdd, result,
            {is_levels ? reals.data() : residual.data<float>(), residual.dims()}, {}, sum.data(),
            out->dims());
  const int64_t count = out->numel();
  if (steps.second) simd::Round(steps.second, sum.data(), count, sum.data());
  const bool writes_levels = out->dtype() == DataType::kInt8;
  float* activated = writes_levels ? sum.data() : ctx.Alloc<float>(out);
  simd::Activate(steps.activation, nullptr, sum.data(), activated, 1, count, count);
  if (writes_levels) return simd::Quantize(steps.last, activated, count, ctx.Alloc<int8_t>(out));
  if (steps.last) simd::Round(steps.last, activated, count, activated);
}

void RunIntegerLayer(const CPUContext& ctx, const DenseTensor& x, const DenseTensor& filter,
                     const DenseTensor* residual, const IntegerPlan& plan, DenseTensor* out) {
  SCULL_ENFORCE_EQ(filter.numel(), plan.conv.PackedWords(), "size of the packed weights");
  const int8_t* input = x.data<int8_t>();
  const int32_t* packed = filter.data<int32_t>();
  const auto run = [&](const simd::IntegerEpilogue& epilogue) {
    RunTasks(ctx, plan.conv.Split(ctx.threads()), [&](int64_t begin, int64_t end, float* scratch) {
      plan.conv.Run(input, packed, epilogue, ctx.threads(), begin, end, scratch);
    });
  };
  if (residual && residual->dims() != plan.result) {
    const Temporary partial(ctx, plan.result);
    run({.first = plan.epilogue.first, .output = partial.data()});
    return FinishSeparately(ctx, plan.steps, {partial.data(), plan.result}, *residual, out);
  }
  simd::IntegerEpilogue epilogue = plan.epilogue;
  if (residual && residual->dtype() == DataType::kInt8) {
    epilogue.residual_levels = residual->data<int8_t>();
  } else {
    epilogue.residual = DataOrNull(residual);
  }
  if (out->dtype() == DataType::kInt8) {
    epilogue.output_levels = ctx.Alloc<int8_t>(out);
  } else {
    epilogue.output = ctx.Alloc<float>(out);
  }
  run(epilogue);
}

template <typename T, typename Context>
void IntegerConv(const Context& ctx, const DenseTensor& x, const DenseTensor& filter,
                 const DenseTensor* residual, const IntegerConvPlan& plan, DenseTensor* out) {
  RunIntegerLayer(ctx, x, filter, residual, plan, out);
}

template <typename T, typename Context>
void IntegerLinear(const Context& ctx, const DenseTensor& x, const DenseTensor& filter,
                   const DenseTensor* residual, const IntegerLinearPlan& plan, DenseTensor* out) {
  RunIntegerLayer(ctx, x, filter, residual, plan, out);
}

}  // namespace

SCULL_TUNED_KERNEL(_round, RoundToLevels);
SCULL_TUNED_KERNEL(_quantize, QuantizeToBytes);
SCULL_REGISTER_KERNEL(_pack_levels, CPU, ALL_LAYOUT, PackLevels, int8_t);
SCULL_REGISTER_KERNEL(_int8_conv2d, CPU, ALL_LAYOUT, IntegerConv, int8_t);
SCULL_REGISTER_KERNEL(_int8_linear, CPU, ALL_LAYOUT, IntegerLinear, int8_t);

}  // namespace scull::tuned
