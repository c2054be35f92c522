#pragma once

#include <string>

#include "ops/import/block_writer.h"

namespace scull {

// The 1x1 filter of Paddle-Lite's `sparse_conv2d`. Three weights hold its non-zero values, where
// each output channel's values end, and the step in bytes from each value's input channel to the
// next. They turn into a dense filter over the input channels that are used, the offsets of those
// channels, and the offsets' greatest common divisor.
class SparseFilter {
 public:
  // Declares the three weights as they will be once unpacked.
  SparseFilter(Program& program, const OpDesc& op);

  // Emits the ops that pick the input's channels, and returns the conv2d that follows them.
  OpDesc DenseConvolution(BlockWriter& out, OpDesc op) const;

  void Unpack(NamedTensors& weights) const;

 private:
  std::string values_;  // becomes the filter
  std::string ends_;    // becomes the divisor
  std::string steps_;   // becomes the offsets
  bool in_pairs_;       // two output channels share each step
};

}  // namespace scull
