#pragma once

// What the rules and kernels of ops on LoD sequences share.

#include <span>

#include "framework/registry/execution_context.h"

namespace scull {

// One level of a LoD: sequence i is rows [begin(i), end(i)).
class Sequences {
 public:
  explicit Sequences(std::span<const size_t> offsets) : offsets_(offsets) {}

  // The level that cuts the tensor's rows. Throws if it has no LoD.
  Sequences(const DenseTensor& tensor, const char* slot) {
    SCULL_ENFORCE(!tensor.lod().empty(), slot,
                  " has no LoD, which must say where each sequence starts");
    offsets_ = tensor.lod().back();
  }

  int64_t count() const { return std::ssize(offsets_) - 1; }
  int64_t begin(int64_t i) const { return static_cast<int64_t>(offsets_[i]); }
  int64_t end(int64_t i) const { return begin(i + 1); }
  int64_t length(int64_t i) const { return end(i) - begin(i); }
  std::span<const size_t> offsets() const { return offsets_; }

 private:
  std::span<const size_t> offsets_;
};

// The elements of one row, that is, of one step of a sequence.
inline int64_t RowSize(const DenseTensor& tensor) {
  return tensor.dims().Product(1, tensor.rank());
}

// Lengths or offsets that a program gives as a tensor of any integer type.
inline std::vector<int64_t> ReadIntegers(const DenseTensor& tensor) {
  return ToVector<int64_t>(TransDataType(tensor, DataType::kInt64));
}

// One length for each of `count` sequences that are padded to `steps`.
inline std::vector<int64_t> ReadLengths(const DenseTensor& tensor, int64_t count, int64_t steps) {
  SCULL_ENFORCE_EQ(tensor.numel(), count, "number of lengths");
  std::vector<int64_t> lengths = ReadIntegers(tensor);
  for (const int64_t length : lengths) {
    SCULL_ENFORCE(length >= 0 && length <= steps, "length ", length, " is not in [0, ", steps, "]");
  }
  return lengths;
}

// The level of Y's LoD that tells sequence_expand how often to repeat each part of X.
inline Sequences RepeatsOf(const DenseTensor& y, int ref_level) {
  if (ref_level == -1) return {y, "Y"};
  SCULL_ENFORCE_LT(ref_level, y.lod().size(), "ref_level");
  return Sequences(y.lod()[ref_level]);
}

// Whether sequence_expand repeats the sequences of X, and not its rows. Any other LoD is one that
// Paddle would refuse, so X has it only because an output inherits a LoD from any of its inputs.
inline bool RepeatsSequences(const DenseTensor& x, const Sequences& repeats) {
  return x.lod().size() == 1 && x.lod()[0].size() == repeats.offsets().size();
}

DDim WithRows(DDim dims, int64_t rows);

// Makes Out sequences with these offsets, whose rows are like those of `dims`.
void SetSequences(InferShapeContext& c, const DDim& dims, std::vector<size_t> offsets);

// A LoD is not in the arena, but it is memory that a program asks for all the same.
void CheckSequenceCount(const InferShapeContext& c, int64_t count);

}  // namespace scull
