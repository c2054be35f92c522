#pragma once

// Reading the weights that a program keeps in files, through the `load` and `load_combine` ops.

#include <atomic>
#include <string>
#include <vector>

#include "api/model_io.h"
#include "framework/formats/byte_source.h"
#include "framework/formats/model_files.h"

namespace scull {

// The variables that a weights file holds, in its order: the persistable ones that no op loads.
SCULL_API std::vector<std::string> StoredVariableNames(const Program& program);

// Remembers what a program declares of its weights. Records have no names, so nothing but these
// declarations can reveal that a file belongs to another model.
class StoredWeights {
 public:
  StoredWeights(const Program& program, const OpenOptions& options);

  NamedTensors Load(const ModelFiles& files, const Place& place) const;
  NamedTensors Load(const DenseTensor& bytes, const Place& place) const;

 private:
  void Check(const ByteSource& source, std::span<const std::string> names) const;
  bool Fits(const std::string& name, const DenseTensor& stored) const;
  std::string Diagnose(const ByteSource& source, std::span<const std::string> names) const;
  NamedTensors RunLoads(std::span<const OpDesc> ops, const DenseTensor& bytes,
                        const Place& place) const;

  OpenOptions options_;
  std::vector<std::string> names_;
  std::map<std::string, VarDesc, std::less<>> declared_;
  bool is_quantized_ = false;
  // Of the files as they were first read, or 0. Copies of this object share it.
  std::shared_ptr<std::atomic<uint64_t>> stamp_ = std::make_shared<std::atomic<uint64_t>>(0);
};

}  // namespace scull
