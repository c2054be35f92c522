#pragma once

#include <memory>
#include <optional>

#include "framework/core/limits.h"
#include "framework/program/program.h"

namespace scull {

// Runs ops at load, within one allowance of memory for a whole model, its bodies included.
class Folder {
 public:
  Folder(const NamedTensors& weights, const Limits& limits);
  ~Folder();

  // The op's outputs, or nothing if it fails, which the run will report, or would take too much.
  std::optional<NamedTensors> Run(const OpDesc& op, const NamedTensors& inputs,
                                  const Place& where) const;

  void NoteNewConstant(const DenseTensor& tensor) { spare_bytes_ -= BytesOf(tensor); }
  void NoteFreedConstant(const DenseTensor& tensor) { spare_bytes_ += BytesOf(tensor); }

 private:
  class Slabs;

  static int64_t BytesOf(const DenseTensor& tensor) { return static_cast<int64_t>(tensor.bytes()); }

  Limits limits_;
  int64_t spare_bytes_;           // for further constants, and for the temporaries of one op
  std::unique_ptr<Slabs> slabs_;  // for packed weights, unless the model is small
};

}  // namespace scull
