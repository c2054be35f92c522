// The ops on sequences that only move rows.

#include <algorithm>
#include "framework/registry/op_builder.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

void ExpandRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("X");
  const Sequences repeats = RepeatsOf(c.InputTensor("Y"), c.Attr<int>("ref_level"));
  if (!RepeatsSequences(x, repeats)) {
    SCULL_ENFORCE(x.dims().at(0) == repeats.count(), "X must have ", repeats.count(),
                  " rows, or one level of as many sequences");
    c.SetOutputDim("Out", WithRows(x.dims(), repeats.begin(repeats.count())));
    return c.SetOutputLoD("Out", {});
  }
  const Sequences parts(x, "X");
  CheckSequenceCount(c, repeats.begin(repeats.count()));
  std::vector<size_t> offsets = {0};
  for (int64_t i = 0; i < parts.count(); ++i) {
    for (int64_t k = repeats.length(i); k > 0; --k) {
      offsets.push_back(offsets.back() + parts.length(i));
    }
  }
  SetSequences(c, x.dims(), std::move(offsets));
}

void ExpandAsRule(InferShapeContext& c) {
  const DenseTensor& y = c.InputTensor("Y");
  SCULL_ENFORCE_EQ(c.GetInputDim("X").at(0), Sequences(y, "Y").count(), "rows of X");
  SetSequences(c, c.GetInputDim("X"), y.lod().back());
}

void ReverseRule(InferShapeContext& c) {
  Sequences(c.InputTensor("X"), "X");
  c.SetOutputDim("Y", c.GetInputDim("X"));
}

void ConcatRule(InferShapeContext& c) {
  const InputList inputs = c.Inputs("X");
  const DenseTensor& first = inputs[0];
  std::vector<size_t> offsets(Sequences(first, "X").count() + 1);
  for (const DenseTensor& x : inputs) {
    const Sequences sequences(x, "X");
    SCULL_ENFORCE_EQ(sequences.count(), offsets.size() - 1, "sequences in an input");
    SCULL_ENFORCE(x.dtype() == first.dtype() && RowSize(x) == RowSize(first),
                  "the rows of all inputs must have one size and dtype");
    for (size_t i = 0; i < offsets.size(); ++i) offsets[i] += sequences.offsets()[i];
  }
  SetSequences(c, first.dims(), std::move(offsets));
}

void ReshapeRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("X");
  const int64_t width = c.Attr<int>("new_dim");
  std::vector<size_t> offsets;
  for (const Sequences sequences(x, "X"); const size_t offset : sequences.offsets()) {
    const size_t elements = offset * RowSize(x);
    SCULL_ENFORCE(elements % width == 0, "a sequence ends after ", elements,
                  " elements, which is not a multiple of new_dim, ", width);
    offsets.push_back(elements / width);
  }
  SetSequences(c, {0, width}, std::move(offsets));
}

void PadRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("X");
  const DenseTensor& pad = c.InputTensor("PadValue");
  const Sequences sequences(x, "X");
  SCULL_ENFORCE(pad.dtype() == x.dtype() && (pad.numel() == 1 || pad.numel() == RowSize(x)),
                "PadValue must be one element or one row of X");
  int64_t longest = 0;
  for (int64_t i = 0; i < sequences.count(); ++i) longest = std::max(longest, sequences.length(i));
  const int64_t asked = c.Attr<int>("padded_length");
  if (asked != -1) SCULL_ENFORCE_GE(asked, longest, "padded_length");
  DDim dims = WithRows(x.dims(), std::max(asked, longest));
  dims.insert(0, sequences.count());
  c.SetOutputDim("Out", dims);
  c.SetOutputDim("Length", {sequences.count()}, DataType::kInt64);
  c.SetOutputLoD("Out", {});
}

void UnpadRule(InferShapeContext& c) {
  DDim dims = c.GetInputDim("X");
  SCULL_ENFORCE_GE(dims.size(), 2, "rank of X");
  if (dims.size() == 2) dims.push_back(1);
  dims.erase(0);
  c.SetOutputDim("Out", WithRows(dims, -1));
}

void SliceRule(InferShapeContext& c) {
  const int64_t count = Sequences(c.InputTensor("X"), "X").count();
  SCULL_ENFORCE_EQ(c.InputTensor("Offset").numel(), count, "elements in Offset");
  SCULL_ENFORCE_EQ(c.InputTensor("Length").numel(), count, "elements in Length");
  c.SetOutputDim("Out", WithRows(c.GetInputDim("X"), -1));
}

void EnumerateRule(InferShapeContext& c) {
  const DenseTensor& x = c.InputTensor("X");
  Sequences(x, "X");
  SCULL_ENFORCE_EQ(RowSize(x), 1, "elements in a row of X");
  c.SetOutputDim("Out", {x.numel(), c.Attr<int>("win_size")});
}

void LodResetRule(InferShapeContext& c) {
  // The kernel sets the LoD, and is not called for an output that is known to be empty.
  const DenseTensor& x = c.InputTensor("X");
  c.SetOutputDim("Out", x.numel() > 0 ? x.dims() : WithRows(x.dims(), -1));
}

}  // namespace

// clang-format off
SCULL_PURE_OP(sequence_expand, "Repeats each sequence, or row, of X as often as a level of Y says.")
    .Input("X")
    .Input("Y").ShapeOnly()
    .Attr<int>("ref_level", -1).AtLeast(-1)
    .Output("Out")
    .Shape(ExpandRule)
    .Pir();

SCULL_PURE_OP(sequence_expand_as, "Repeats each row of X to the length of a sequence of Y.")
    .Input("X")
    .Input("Y").ShapeOnly()
    .Output("Out")
    .Shape(ExpandAsRule);

SCULL_PURE_OP(sequence_reverse, "Reverses the rows of each sequence.")
    .Input("X")
    .Output("Y")
    .Shape(ReverseRule);

SCULL_PURE_OP(sequence_concat, "Sequence i of Out joins sequence i of every X.")
    .Input("X").List()
    .Output("Out")
    .Shape(ConcatRule);

SCULL_PURE_OP(sequence_reshape, "Cuts each sequence into rows of `new_dim` elements.")
    .Input("X")
    .Attr<int>("new_dim").AtLeast(1).ForRule()
    .Output("Out")
    .Shape(ReshapeRule);

SCULL_PURE_OP(sequence_pad, "Pads sequences to one length: `padded_length`, or the longest.")
    .Input("X")
    .Input("PadValue")
    .Attr<int>("padded_length", -1).ForRule()
    .Output("Out")
    .Output("Length").Optional().OfType(DataType::kInt64)
    .Shape(PadRule);

SCULL_PURE_OP(sequence_unpad, "Makes sequences of the first Length steps of each entry of X.")
    .Input("X")
    .Input("Length").OnHost()
    .Output("Out")
    .Shape(UnpadRule);

SCULL_PURE_OP(sequence_slice, "Keeps Length rows of each sequence, from its Offset on.")
    .Input("X")
    .Input("Offset").OnHost()
    .Input("Length").OnHost()
    .Output("Out")
    .Shape(SliceRule);

SCULL_PURE_OP(sequence_enumerate, "The `win_size` ids from each id on, padded at a sequence's end.")
    .Input("X")
    .Attr<int>("win_size").AtLeast(1)
    .Attr<int>("pad_value", 0)
    .Output("Out")
    .Shape(EnumerateRule);

SCULL_PURE_OP(lod_reset, "X with the LoD of Y, or else the offsets in Y, or else `target_lod`.")
    .Input("X")
    .Input("Y").Optional().ShapeOnly()
    .Attr<IntList>("target_lod", {})
    .Attr<bool>("append", false)
    .Output("Out")
    .Shape(LodResetRule)
    .Pir();
// clang-format on

}  // namespace scull
