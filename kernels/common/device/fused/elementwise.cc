// The fused ops that take one step for each element, and what the others share with them.

#include "kernels/common/device/epilogue.h"

#include "framework/registry/op_host.h"
#include "kernels/common/strided.h"
#include "ops/fused/elementwise.h"

namespace scull {
namespace {

using fused::BinaryOp;

struct CombinePairs {
  template <int N>
  SCULL_DEVICE void Run(int64_t i) const {
    const Offsets<2> at = space.At(i);
    const int last = space.dims.size() - 1;
    Lanes<N> a = x.Load<N>(at[0], space.strides[0][last]);
    const Lanes<N> b = y.Load<N>(at[1], space.strides[1][last]);
    for (int k = 0; k < N; ++k) {
      a[k] = op == BinaryOp::kAdd        ? a[k] + b[k]
             : op == BinaryOp::kSubtract ? a[k] - b[k]
             : op == BinaryOp::kMultiply ? a[k] * b[k]
                                         : a[k] / b[k];
    }
    output.Store<N>(i, epilogue.Apply<N>(a, i, 0));
  }

  StridedSpace<2> space;
  BinaryOp op;
  Epilogue epilogue;
  Floats x, y;
  FloatOutput output;
};

struct FinishElements {
  template <int N>
  SCULL_DEVICE void Run(int64_t i) const {
    output.Store<N>(i, epilogue.Apply<N>(input.Load<N>(i), i, i % channels));
  }

  int64_t channels;
  Epilogue epilogue;
  Floats input;
  FloatOutput output;
};

void Broadcast(const PlaceContext& ctx, BinaryOp op, const DenseTensor& x, const DenseTensor& y,
               const fused::Activation& activation, DenseTensor* out) {
  const DDim& dims = out->dims();
  const CombinePairs combine{
      {dims, {BroadcastStrides(x.dims(), dims), BroadcastStrides(y.dims(), dims)}},
      op,
      {.activation = activation},
      Floats(x),
      Floats(y),
      FloatOutput(ctx, out)};
  LaunchLanes(ctx, out->numel(), SuitsFours(combine.space.dims.at(-1), combine.x, combine.y),
              combine);
}

void Activate(const PlaceContext& ctx, const DenseTensor& x, const DenseTensor* slopes,
              const fused::ActivationSpec& spec, DenseTensor* out) {
  ApplyEpilogue(ctx, {.slopes = Floats(slopes), .activation = spec.activation}, Floats(x),
                x.numel(), slopes ? x.dims().at(-1) : x.numel(), FloatOutput(ctx, out));
}

void FusedBinary(const PlaceContext& ctx, const DenseTensor& x, const DenseTensor& y,
                 const fused::BinarySpec& spec, DenseTensor* out) {
  Broadcast(ctx, spec.op, x, y, spec.activation, out);
}

}  // namespace

void ApplyEpilogue(const PlaceContext& ctx, const Epilogue& epilogue, Floats input, int64_t count,
                   int64_t channels, FloatOutput output) {
  if (epilogue.is_empty() && input.data() == output.data()) return;
  LaunchLanes(ctx, count, SuitsFours(channels, epilogue, input, output),
              FinishElements{channels, epilogue, input, output});
}

void WithEpilogue(const PlaceContext& ctx, const DDim& result, fused::EpilogueInputs inputs,
                  const fused::Activation& activation, DenseTensor* out,
                  FunctionRef<void(FloatOutput, const Epilogue&)> compute) {
  const Floats bias(inputs.bias);
  if (!inputs.residual || inputs.residual->dims() == result) {
    return compute(FloatOutput(ctx, out),
                   {bias, Floats(inputs.residual), Floats(inputs.slopes), activation});
  }
  DenseTensor partial(out->dtype(), result);
  compute(FloatOutput(ctx, &partial), {bias});
  Broadcast(ctx, BinaryOp::kAdd, partial, *inputs.residual, activation, out);
}

DenseTensor InPrecision(const PlaceContext& ctx, const DenseTensor& tensor, DataType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  DenseTensor copy(dtype, tensor.dims());
  ApplyEpilogue(ctx, {}, Floats(tensor), copy.numel(), copy.numel(), FloatOutput(ctx, &copy));
  return copy;
}

// A small one would stay on the host and draw its op there, where weights are packed otherwise.
FloatOutput AllocPacked(const PlaceContext& ctx, int64_t count, DenseTensor* out) {
  const FloatOutput packed(ctx, &out->Resize({std::max(count, kSmallTensor + 1)}));
  Fill(ctx, out, 0);
  return packed;
}

SCULL_FLOATS_KERNEL(_activate, Activate);
SCULL_FLOATS_KERNEL(_binary, FusedBinary);

}  // namespace scull
