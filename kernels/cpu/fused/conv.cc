#include "kernels/cpu/fused/conv_sizes.h"
#include "kernels/cpu/fused/tuned.h"
#include "kernels/cpu/simd/separable.h"

namespace scull::tuned {
namespace {

const simd::ConvMethod& MethodFor(const fused::FilterSpec& filter) {
  return filter.transposed ? simd::TransposedConv() : simd::ChooseMethod(ToConv(filter));
}

struct ConvPlan {
  explicit ConvPlan(const ExecutionContext& context) : ConvPlan(fused::FusedConvSpec(context)) {}
  explicit ConvPlan(const fused::FusedConvSpec& spec)
      : shape(ToConv(spec)), method(MethodFor(spec.filter)), activation(spec.activation) {
    const fused::FilterSpec& filter = spec.filter;
    const ConvSpec& conv = spec.conv;
    const WindowAxis &y = conv.window[kHeight], &x = conv.window[kWidth];
    result = conv.out.dims();
    // That method keeps 32-bit offsets into its copy of a few rows.
    const DDim copied = {filter.in_channels, y.size, x.stride, conv.out.size[kWidth] + x.size};
    SCULL_ENFORCE(!filter.planar_input || copied.Product() <= INT32_MAX, "the image is too wide");
  }

  std::string Describe() const {
    return StrCat(method.name(), " ", shape.window.height, "x", shape.window.width, " ",
                  shape.in_channels, "->", shape.out_channels);
  }

  simd::Conv shape;
  const simd::ConvMethod& method;
  simd::Activation activation;
  DDim result;
};

template <typename T, typename Context>
void PackFilter(const Context& ctx, const DenseTensor& filter, const DenseTensor* scale,
                const fused::FilterSpec& spec, DenseTensor* out) {
  const simd::ConvMethod& method = MethodFor(spec);
  const simd::Conv conv = ToConv(spec);
  out->Resize({method.PackedSize(conv)});
  method.Pack(conv, filter.data<T>(), DataOrNull(scale), ctx.template Alloc<T>(out));
}

template <typename T, typename Context>
void Conv(const Context& ctx, const DenseTensor& x, const DenseTensor& filter,
          const DenseTensor* bias, const DenseTensor* slopes, const DenseTensor* residual,
          const ConvPlan& plan, DenseTensor* out) {
  simd::Conv conv = plan.shape;
  conv.input = x.data<T>();
  conv.weights = PackedData(filter, plan.method.PackedSize(conv));
  WithEpilogue(ctx, plan.result, {bias, slopes, residual}, plan.activation, out,
               [&](float* output, const simd::Epilogue& epilogue) {
                 conv.output = output;
                 conv.epilogue = epilogue;
                 RunConv(ctx, plan.method, conv);
               });
}

struct SeparablePlan : ConvPlan {
  explicit SeparablePlan(const ExecutionContext& context) : ConvPlan(context) {
    const simd::Window& w = shape.window;
    expand = {{w.batch, w.in_height, w.in_width, w.in_height, w.in_width},
              context.Attr<int64_t>("expand_channels"),
              shape.groups};
    project = {{w.batch, w.out_height, w.out_width, w.out_height, w.out_width},
               shape.groups,
               context.Attr<int64_t>("project_channels")};
    expand.epilogue.activation = fused::ActivationOf(context, "expand_activation");
    shape.epilogue.activation = fused::ActivationOf(context, "depthwise_activation");
    if (context.HasInput("ProjectFilter")) result[3] = project.out_channels;
  }

  std::string Describe() const {
    return StrCat("separable ", shape.window.height, "x", shape.window.width, " ",
                  expand.in_channels ? StrCat(expand.in_channels, "->") : "", shape.groups,
                  project.out_channels ? StrCat("->", project.out_channels) : "");
  }

  simd::Conv expand, project;
};

void RunSeparable(const CPUContext& ctx, const simd::Separable& block) {
  const simd::Tasks tasks = simd::Split(block, ctx.threads());
  // Each worker's scratch starts with a cache line that says where its last range ended.
  const int64_t each = simd::RoundUp(tasks.scratch, simd::kMaxLanes) + simd::kMaxLanes;
  const Temporary scratch(ctx, {ctx.threads(), each});
  const auto reached = [&](int worker) -> int64_t& {
    return *reinterpret_cast<int64_t*>(scratch.data() + worker * each);
  };
  for (int worker = 0; worker < ctx.threads(); ++worker) reached(worker) = -1;
  ctx.ParallelFor(tasks.count, static_cast<double>(tasks.cost) * kNanosPerFlop,
                  [&](int64_t begin, int64_t end, int worker) {
                    const FlushingSubnormals flushing;
                    const bool resumes = std::exchange(reached(worker), end) == begin;
                    simd::Run(block, ctx.threads(), begin, end,
                              scratch.data() + worker * each + simd::kMaxLanes, resumes);
                  });
}

template <typename T, typename Context>
void SeparableConv(const Context& ctx, const DenseTensor& x, const DenseTensor* expand_filter,
                   const DenseTensor* expand_bias, const DenseTensor& filter,
                   const DenseTensor* depthwise_bias, const DenseTensor* project_filter,
                   const DenseTensor* bias, const DenseTensor* slopes, const DenseTensor* residual,
                   const SeparablePlan& plan, DenseTensor* out) {
  const simd::ConvMethod& direct = simd::DirectConv();
  simd::Conv expand = plan.expand, depthwise = plan.shape, project = plan.project;
  simd::Separable block{.depthwise = &depthwise};
  expand.input = depthwise.input = x.data<T>();
  depthwise.weights = PackedData(filter, simd::DepthwiseConv().PackedSize(depthwise));
  depthwise.epilogue.bias = DataOrNull(depthwise_bias);
  if (expand_filter) {
    expand.weights = PackedData(*expand_filter, direct.PackedSize(expand));
    expand.epilogue.bias = DataOrNull(expand_bias);
    block.expand = &expand;
  }
  if (project_filter) {
    project.weights = PackedData(*project_filter, direct.PackedSize(project));
    block.project = &project;
  }

  // Neighbouring threads both expand the rows at their border, which in a short image is most rows.
  const simd::Window& w = depthwise.window;
  const int64_t shared_rows = (ctx.threads() - 1) * (w.height - 1) * w.dilation_y;
  const bool expand_first = expand_filter && x.numel() > 0 && w.batch % ctx.threads() != 0 &&
                            w.batch * w.in_height < 8 * shared_rows;
  const Temporary expanded(ctx, {expand_first ? expand.window.out_pixels() : 0, depthwise.groups});
  if (expand_first) {
    depthwise.input = expand.output = expanded.data();
    RunConv(ctx, direct, expand);
    block.expand = nullptr;
  }

  // A few rows do not divide evenly among the threads, but their pixels do.
  const int64_t lines = w.batch * w.out_height;
  const bool project_last =
      project_filter && lines % ctx.threads() != 0 && lines < 4 * ctx.threads();
  const Temporary filtered(ctx, {project_last ? w.out_pixels() : 0, depthwise.groups});
  if (project_last) {
    project.input = depthwise.output = filtered.data();
    block.project = nullptr;
    RunSeparable(ctx, block);
  }

  simd::Conv& last = project_filter ? project : depthwise;
  WithEpilogue(ctx, plan.result, {bias, slopes, residual}, plan.activation, out,
               [&](float* output, const simd::Epilogue& epilogue) {
                 last.output = output;
                 last.epilogue = epilogue;
                 project_last ? RunConv(ctx, direct, project) : RunSeparable(ctx, block);
               });
}

}  // namespace

SCULL_TUNED_KERNEL(_pack_filter, PackFilter);
SCULL_TUNED_KERNEL(_conv2d, Conv);
SCULL_TUNED_KERNEL(_separable_conv2d, SeparableConv);

}  // namespace scull::tuned
