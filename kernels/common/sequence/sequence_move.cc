// The sequence ops that only move rows. A LoD is on the host, so the host says what to copy.

#include "kernels/common/strided.h"
#include "ops/sequence/sequence.h"

namespace scull {
namespace {

// Fills an output with runs of rows, from its start on.
class RowWriter {
 public:
  RowWriter(const PlaceContext& ctx, DenseTensor* out, int64_t row_size)
      : ctx_(ctx), out_(out), row_size_(row_size) {
    ctx.Alloc(out);
  }

  // Appends `count` rows of `x` from `first` on, `step` rows apart, and does so `times` over.
  void Append(const DenseTensor& x, int64_t first, int64_t count, int64_t step = 1,
              int64_t times = 1) {
    const DDim dims = {times, count, row_size_};
    if (dims.Product() == 0) return;
    CopyStrided(ctx_, dims, x, {first * row_size_, {0, step * row_size_, 1}}, out_,
                {written_, dims.Strides()});
    written_ += dims.Product();
  }

  void Skip(int64_t count) { written_ += count * row_size_; }

 private:
  const PlaceContext& ctx_;
  DenseTensor* out_;
  int64_t row_size_;
  int64_t written_ = 0;
};

// Makes `out` the sequences of `lengths` rows of `x` that start at `firsts`.
void GatherSequences(const PlaceContext& ctx, const DenseTensor& x, Ints firsts, Ints lengths,
                     DenseTensor* out) {
  std::vector<size_t> offsets = {0};
  for (const int64_t length : lengths) offsets.push_back(offsets.back() + length);
  DDim dims = out->dims();
  dims[0] = static_cast<int64_t>(offsets.back());
  out->Resize(dims).set_lod({std::move(offsets)});
  RowWriter writer(ctx, out, RowSize(*out));
  for (size_t i = 0; i < lengths.size(); ++i) writer.Append(x, firsts[i], lengths[i]);
}

template <typename T, typename Context>
void Expand(const Context& ctx, const DenseTensor& x, const DenseTensor& y, int ref_level,
            DenseTensor* out) {
  const Sequences repeats = RepeatsOf(y, ref_level);
  RowWriter writer(ctx, out, RowSize(x));
  for (int64_t i = 0; i < repeats.count(); ++i) {
    if (!RepeatsSequences(x, repeats)) {
      writer.Append(x, i, 1, 1, repeats.length(i));
    } else {
      const Sequences parts(x, "X");
      writer.Append(x, parts.begin(i), parts.length(i), 1, repeats.length(i));
    }
  }
}

template <typename T, typename Context>
void ExpandAs(const Context& ctx, const DenseTensor& x, const DenseTensor& y, DenseTensor* out) {
  const Sequences repeats(y, "Y");
  RowWriter writer(ctx, out, RowSize(x));
  for (int64_t i = 0; i < repeats.count(); ++i) writer.Append(x, i, 1, 1, repeats.length(i));
}

template <typename T, typename Context>
void Reverse(const Context& ctx, const DenseTensor& x, DenseTensor* y) {
  const Sequences sequences(x, "X");
  RowWriter writer(ctx, y, RowSize(x));
  for (int64_t i = 0; i < sequences.count(); ++i) {
    writer.Append(x, sequences.end(i) - 1, sequences.length(i), -1);
  }
}

template <typename T, typename Context>
void Concat(const Context& ctx, InputList inputs, DenseTensor* out) {
  RowWriter writer(ctx, out, RowSize(*out));
  for (int64_t i = 0; i < Sequences(*out, "Out").count(); ++i) {
    for (const DenseTensor& x : inputs) {
      const Sequences sequences(x, "X");
      writer.Append(x, sequences.begin(i), sequences.length(i));
    }
  }
}

template <typename T, typename Context>
void SequencePad(const Context& ctx, const DenseTensor& x, const DenseTensor& pad_value,
                 DenseTensor* out, DenseTensor* lengths_out) {
  const Sequences sequences(x, "X");
  const int64_t steps = out->dims()[1];
  RowWriter writer(ctx, out, RowSize(x));
  if (out->numel() > 0) {
    const DDim rows = {sequences.count() * steps, RowSize(x)};
    CopyStrided(ctx, rows, pad_value, {0, {0, pad_value.numel() == 1 ? 0 : 1}}, out,
                {0, rows.Strides()});
  }
  std::vector<int64_t> lengths;
  for (int64_t i = 0; i < sequences.count(); ++i) {
    lengths.push_back(sequences.length(i));
    writer.Append(x, sequences.begin(i), sequences.length(i));
    writer.Skip(steps - sequences.length(i));
  }
  ctx.CopyFromHost(ctx.Alloc(lengths_out), lengths.data(), lengths_out->bytes());
}

template <typename T, typename Context>
void Unpad(const Context& ctx, const DenseTensor& x, const DenseTensor& length, DenseTensor* out) {
  const std::vector<int64_t> lengths = ReadLengths(length, x.dims()[0], x.dims()[1]);
  std::vector<int64_t> firsts;
  for (int64_t i = 0; i < x.dims()[0]; ++i) firsts.push_back(i * x.dims()[1]);
  GatherSequences(ctx, x, firsts, lengths, out);
}

template <typename T, typename Context>
void Slice(const Context& ctx, const DenseTensor& x, const DenseTensor& offset,
           const DenseTensor& length, DenseTensor* out) {
  const Sequences sequences(x, "X");
  std::vector<int64_t> firsts = ReadIntegers(offset);
  const std::vector<int64_t> lengths = ReadIntegers(length);
  for (int64_t i = 0; i < sequences.count(); ++i) {
    SCULL_ENFORCE(
        firsts[i] >= 0 && lengths[i] >= 0 && lengths[i] <= sequences.length(i) - firsts[i],
        lengths[i], " rows from row ", firsts[i], " are not in a sequence of ",
        sequences.length(i));
    firsts[i] += sequences.begin(i);
  }
  GatherSequences(ctx, x, firsts, lengths, out);
}

template <typename T, typename Context>
void Enumerate(const Context& ctx, const DenseTensor& x, int64_t window, int pad_value,
               DenseTensor* out) {
  const Sequences sequences(x, "X");
  Fill(ctx, out, pad_value);
  for (int64_t i = 0; i < sequences.count(); ++i) {
    const int64_t first = sequences.begin(i);
    for (int64_t column = 0; column < std::min(window, sequences.length(i)); ++column) {
      CopyStrided(ctx, {sequences.length(i) - column}, x, {first + column, {1}}, out,
                  {first * window + column, {window}});
    }
  }
}

template <typename T, typename Context>
void LodReset(const Context&, const DenseTensor& x, const DenseTensor* y, Ints target_lod,
              bool append, DenseTensor* out) {
  *out = x;
  LoD lod = append ? x.lod() : LoD();
  if (y == nullptr) {
    lod.emplace_back(target_lod.begin(), target_lod.end());
  } else if (y->lod().empty()) {
    const std::vector<int64_t> offsets = ReadIntegers(*y);
    lod.emplace_back(offsets.begin(), offsets.end());
  } else {
    lod = y->lod();
  }
  out->set_lod(std::move(lod));
  CheckLoD(*out);
}

}  // namespace

SCULL_COMMON_KERNEL(sequence_expand, Expand, AnyType);
SCULL_COMMON_KERNEL(sequence_expand_as, ExpandAs, AnyType);
SCULL_COMMON_KERNEL(sequence_reverse, Reverse, AnyType);
SCULL_COMMON_KERNEL(sequence_concat, Concat, AnyType);
SCULL_COMMON_KERNEL(sequence_reshape, View, AnyType);
SCULL_COMMON_KERNEL(sequence_pad, SequencePad, AnyType);
SCULL_COMMON_KERNEL(sequence_unpad, Unpad, AnyType);
SCULL_COMMON_KERNEL(sequence_slice, Slice, AnyType);
SCULL_COMMON_KERNEL(sequence_enumerate, Enumerate, AnyType);
SCULL_COMMON_KERNEL(lod_reset, LodReset, AnyType);

}  // namespace scull
