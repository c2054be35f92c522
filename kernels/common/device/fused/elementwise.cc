// The fused ops that take one step for each element, and what the others share with them.

#include "kernels/common/device/epilogue.h"

#include "framework/registry/op_host.h"
#include "kernels/common/strided.h"
#include "ops/fused/elementwise.h"

namespace scull {
namespace {

using fused::BinaryOp;

struct Combine {
  SCULL_DEVICE void operator()(int64_t i, const Offsets<2>& at) const {
    const float a = x[at[0]];
    const float b = y[at[1]];
    const float result = op == BinaryOp::kAdd        ? a + b
                         : op == BinaryOp::kSubtract ? a - b
                         : op == BinaryOp::kMultiply ? a * b
                                                     : a / b;
    output[i] = epilogue(result, i, 0);
  }

  BinaryOp op;
  Epilogue epilogue;
  const float* x;
  const float* y;
  float* output;
};

void Broadcast(const PlaceContext& ctx, BinaryOp op, const DenseTensor& x, const DenseTensor& y,
               const fused::Activation& activation, DenseTensor* out) {
  const DDim& dims = out->dims();
  const StridedSpace<2> space(dims,
                              {BroadcastStrides(x.dims(), dims), BroadcastStrides(y.dims(), dims)});
  LaunchStrided(ctx, space,
                Combine{op, Epilogue{nullptr, nullptr, nullptr, activation}, x.data<float>(),
                        y.data<float>(), ctx.Alloc<float>(out)});
}

template <typename T, typename Context>
void Activate(const Context& ctx, const DenseTensor& x, const DenseTensor* slopes,
              const fused::ActivationSpec& spec, DenseTensor* out) {
  ApplyEpilogue(ctx, Epilogue{nullptr, nullptr, DataOrNull(slopes), spec.activation}, x.data<T>(),
                x.numel(), x.rank() > 0 ? x.dims().at(-1) : 1, ctx.template Alloc<T>(out));
}

template <typename T, typename Context>
void FusedBinary(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                 const fused::BinarySpec& spec, DenseTensor* out) {
  Broadcast(ctx, spec.op, x, y, spec.activation, out);
}

}  // namespace

void ApplyEpilogue(const PlaceContext& ctx, const Epilogue& epilogue, const float* input,
                   int64_t count, int64_t channels, float* output) {
  if (epilogue.is_empty() && input == output) return;
  const Epilogue apply = epilogue;
  ctx.Launch(count, [=] SCULL_DEVICE(int64_t i) { output[i] = apply(input[i], i, i % channels); });
}

void WithEpilogue(const PlaceContext& ctx, const DDim& result, fused::EpilogueInputs inputs,
                  const fused::Activation& activation, DenseTensor* out,
                  FunctionRef<void(float*, const Epilogue&)> compute) {
  const float* bias = DataOrNull(inputs.bias);
  if (!inputs.residual || inputs.residual->dims() == result) {
    return compute(ctx.Alloc<float>(out), Epilogue{bias, DataOrNull(inputs.residual),
                                                   DataOrNull(inputs.slopes), activation});
  }
  DenseTensor partial(DataType::kFloat32, result);
  compute(ctx.Alloc<float>(&partial), Epilogue{bias});
  Broadcast(ctx, BinaryOp::kAdd, partial, *inputs.residual, activation, out);
}

void PackWeight(const PlaceContext& ctx, const DenseTensor& weight, const DenseTensor* scale,
                int64_t channels, int64_t inner, DenseTensor* out) {
  const int64_t count = weight.numel();
  const float* input = weight.data<float>();
  const float* scales = DataOrNull(scale);
  // A small one would stay on the host and draw its op there, where weights are packed otherwise.
  float* output = ctx.Alloc<float>(&out->Resize({std::max(count, kSmallTensor + 1)}));
  ctx.Launch(out->numel(), [=] SCULL_DEVICE(int64_t i) {
    output[i] = i >= count ? 0 : input[i] * (scales ? scales[i / inner % channels] : 1);
  });
}

SCULL_COMMON_KERNEL(_activate, Activate, float);
SCULL_COMMON_KERNEL(_binary, FusedBinary, float);

}  // namespace scull
