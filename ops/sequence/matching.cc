// Text matching, as in MM-DNN. Each pair of sequences becomes an image of how well their steps
// match, which is then convolved and pooled.

#include "ops/sequence/matching.h"

#include "framework/registry/op_builder.h"
#include "ops/nn/window.h"

namespace scull {
namespace {

void AppendImage(const DDim& image, std::vector<size_t>& offsets) {
  SCULL_ENFORCE_LE(image.Product(), kLargestExtent, "elements in an image");
  offsets.push_back(offsets.back() + image.Product());
}

RaggedImages CheckedImages(const InferShapeContext& c, int64_t channels) {
  const RaggedImages images(c.InputTensor("X"), c.InputTensor("ROW"), c.InputTensor("COLUMN"));
  SCULL_ENFORCE_EQ(RowSize(c.InputTensor("X")), 1, "elements in a row of X");
  SCULL_ENFORCE_EQ(images.rows.count(), images.elements.count(), "sequences in ROW");
  SCULL_ENFORCE_EQ(images.columns.count(), images.elements.count(), "sequences in COLUMN");
  for (int64_t i = 0; i < images.elements.count(); ++i) {
    const DDim image = {channels, images.rows.length(i), images.columns.length(i)};
    SCULL_ENFORCE_EQ(images.elements.length(i), image.Product(), "elements in image ", i, " of X");
  }
  return images;
}

void MatchMatrixRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("X");
  const DenseTensor& y = c.InputTensor("Y");
  const Sequences left(x, "X"), right(y, "Y");
  const int64_t channels = c.Attr<int>("dim_t");
  SCULL_ENFORCE(x.rank() == 2 && y.rank() == 2, "X and Y must be matrices");
  SCULL_ENFORCE_EQ(right.count(), left.count(), "sequences in Y");
  SCULL_ENFORCE_EQ(c.GetInputDim("W"), DDim({x.dims()[1], channels, y.dims()[1]}), "shape of W");
  std::vector<size_t> offsets = {0};
  for (int64_t i = 0; i < left.count(); ++i) {
    AppendImage({channels, left.length(i), right.length(i)}, offsets);
  }
  SetSequences(c, {0, 1}, std::move(offsets));
}

void VarConvRule(InferShapeContext& c) {
  const DDim window = {c.Attr<int>("InputChannel"), c.Attr<int>("KernelH"), c.Attr<int>("KernelW")};
  const int64_t filters = c.Attr<int>("OutputChannel");
  const RaggedImages images = CheckedImages(c, window[0]);
  SCULL_ENFORCE_EQ(c.GetInputDim("W"), DDim({filters, window.Product()}), "shape of W");
  std::vector<size_t> offsets = {0};
  for (int64_t i = 0; i < images.elements.count(); ++i) {
    AppendImage({filters, CountCentres(images.rows.length(i), c.Attr<int>("StrideH")),
                 CountCentres(images.columns.length(i), c.Attr<int>("StrideW"))},
                offsets);
  }
  SetSequences(c, {0, 1}, std::move(offsets));
}

void TopkAverageRule(InferShapeContext& c) {
  const int64_t channels = c.Attr<int>("channel_num");
  CheckedImages(c, channels);
  SetSequences(c, {0, channels * std::ssize(c.Attr<Ints>("topks"))},
               c.InputTensor("ROW").lod().back());
}

}  // namespace

// clang-format off
SCULL_PURE_OP(match_matrix_tensor,
              "For each pair of sequences x and y, the `dim_t` matrices x * W[:, t] * y', flat.")
    .Input("X")
    .Input("Y")
    .Input("W")
    .Attr<int>("dim_t", 1).AtLeast(1).ForRule()
    .Output("Out").OfRank(2)
    .ForTraining("Tmp")
    .Shape(MatchMatrixRule)
    .Pir();

SCULL_PURE_OP(var_conv_2d,
              "Convolves each sequence of X as an image whose sizes the LoDs of ROW and COLUMN give.")
    .Input("X")
    .Input("ROW").ShapeOnly()
    .Input("COLUMN").ShapeOnly()
    .Input("W")
    .Attr<int>("InputChannel", 1).AtLeast(1)
    .Attr<int>("OutputChannel", 1).AtLeast(1).ForRule()
    .Attr<int>("KernelH", 1).AtLeast(1)
    .Attr<int>("KernelW", 1).AtLeast(1)
    .Attr<int>("StrideH", 1).AtLeast(1)
    .Attr<int>("StrideW", 1).AtLeast(1)
    .Only("fuse_relu", false)
    .Output("Out").OfRank(2)
    .ForTraining("Col")
    .Shape(VarConvRule);

SCULL_PURE_OP(sequence_topk_avg_pooling,
              "For each row and channel of images as in var_conv_2d, and each k of `topks`, the sum "
              "of the k largest values over k.")
    .Input("X")
    .Input("ROW").ShapeOnly()
    .Input("COLUMN").ShapeOnly()
    .Attr<int>("channel_num").AtLeast(1)
    .Attr<IntList>("topks").AtLeast(1)
    .Output("Out").OfRank(2)
    .ForTraining("pos")
    .Shape(TopkAverageRule);
// clang-format on

}  // namespace scull
