// Discrete Fourier transforms.

#include "ops/signal/fft.h"

#include <cmath>

#include "ops/math/complex.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void ToSpectrumRule(InferShapeContext& context) {
  context.SetOutputDim("Out", FftSpec(context).out,
                       ComplexTypeOf(context.InputTensor("X").dtype()));
}

void ToSignalRule(InferShapeContext& context) {
  context.SetOutputDim("Out", FftSpec(context).out, PartTypeOf(context.InputTensor("X").dtype()));
}

void ShortTimeRule(InferShapeContext& context) {
  const DenseTensor& x = context.InputTensor("X");
  const int64_t points = context.Attr<int>("n_fft");
  SCULL_ENFORCE_EQ(x.rank(), 2, "rank of X");
  SCULL_ENFORCE_LE(points, x.dims()[1], "n_fft");
  SCULL_ENFORCE_EQ(context.InputTensor("Window").numel(), points, "size of Window");
  const int64_t bins = context.Attr<bool>("onesided") ? points / 2 + 1 : points;
  const int64_t frames = (x.dims()[1] - points) / context.Attr<int>("hop_length") + 1;
  context.SetOutputDim("Out", {x.dims()[0], bins, frames}, ComplexTypeOf(x.dtype()));
}

// clang-format off
void FftSlots(OpBuilder& op) {
  op.Input("X")
      .Attr<LongList>("axes")
      .Attr<std::string>("normalization").OneOf({"backward", "forward", "ortho"})
      .Attr<bool>("forward")
      .Output("Out").RankOf("X")
      .Pir();
}
// clang-format on

}  // namespace

FftSpec::FftSpec(const ExecutionContext& context)
    : axes(DistinctAxes(context.GetInputDim("X"), context.Attr<Ints>("axes"))),
      signal(context.GetInputDim("X")),
      out(signal),
      forward(context.Attr<bool>("forward")) {
  SCULL_ENFORCE(!axes.empty(), "there is no axis to transform");
  // The name says which direction is divided by the number of points.
  const auto scaled = context.Attr<std::string_view>("normalization");
  exponent = scaled == "ortho" ? -0.5 : (scaled == "forward") == forward ? -1 : 0;

  const int64_t last = axes.at(-1);
  if (context.op().Type() == "fft_r2c" && context.Attr<bool>("onesided")) {
    out[last] = signal[last] / 2 + 1;
  } else if (context.op().Type() == "fft_c2r") {
    const int64_t bins = signal[last], wanted = context.Attr<int64_t>("last_dim_size");
    out[last] = signal[last] = wanted > 0 ? wanted : 2 * (bins - 1);
    SCULL_ENFORCE_GE(bins, std::max<int64_t>(signal[last], 0) / 2 + 1, "size of axis ", last);
  }
}

double FftSpec::ScaleFor(int64_t points) const {
  return std::pow(static_cast<double>(points), exponent);
}

// clang-format off
SCULL_PURE_OP(fft_c2c, "The Fourier transform along some axes, or its inverse.")
    .With(FftSlots)
    .Shape(ToSpectrumRule);

SCULL_PURE_OP(fft_r2c, "fft_c2c of a real X. With onesided, half of the last axis named is kept.")
    .With(FftSlots).OfType(ComplexTypeOfX)
    .Attr<bool>("onesided")
    .Shape(ToSpectrumRule);

SCULL_PURE_OP(fft_c2r, "The real transform of a symmetric X, of which one half is given.")
    .With(FftSlots).OfType(PartTypeOfX)
    .Attr<int64_t>("last_dim_size", 0).AtLeast(0)
    .Shape(ToSignalRule);

SCULL_PURE_OP(stft, "The spectra of overlapping windows of each row, as [rows, bins, frames].")
    .Input("X")
    .Input("Window")
    .Attr<int>("n_fft").GreaterThan(0)
    .Attr<int>("hop_length").GreaterThan(0)
    .Attr<bool>("normalized")
    .Attr<bool>("onesided")
    .Output("Out").OfType(ComplexTypeOfX).OfRank(3)
    .Shape(ShortTimeRule)
    .Pir();
// clang-format on

}  // namespace scull
