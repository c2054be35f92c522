#pragma once

#include <map>
#include <string>

#include "framework/program/program.h"
#include "ops/import/sparse_filter.h"

namespace scull {

// Weights that are stored in a smaller form than the one their ops compute with: integers with a
// scale, from Paddle's WeightQuantization or Paddle-Lite's converter, and the converter's sparse
// filters. Only the stored tensor tells whether a weight is packed, so this is not left to ops.
class PackedWeights {
 public:
  // Takes what describes the packing out of the program, which then expects unpacked weights.
  explicit PackedWeights(Program& program);

  bool empty() const { return scaled_.empty() && sparse_.empty(); }

  // The weights are on the CPU.
  void Unpack(NamedTensors& weights) const;

 private:
  struct Scales {
    FloatList values;
    bool by_first_axis;  // else by the second
  };

  void TakeScales(const Program& program, int block, OpDesc& op);
  void FindNarrowedLevels(const OpDesc& op);
  static DenseTensor Rescale(const DenseTensor& integers, const Scales& scales);

  std::map<std::string, Scales> scaled_;
  std::map<std::string, SparseFilter> sparse_;
};

}  // namespace scull
