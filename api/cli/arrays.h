#pragma once

// NumPy's files as inputs.

#include <string>
#include <vector>

#include "api/cli/archive.h"
#include "api/predictor.h"

namespace scull::cli {

// The arrays of a .npz file. Each is parsed only when taken, since those that no input takes may be
// of text or of objects.
class Npz {
 public:
  explicit Npz(std::string path);

  std::vector<std::string> names() const;  // of those not yet taken
  bool Has(const std::string& name) const;
  DenseTensor Take(const std::string& name);

 private:
  std::string path_;
  ArchiveFiles files_;
};

// NumPy's default types are seldom the model's, so an array of the right kind and the wrong width
// is converted, with a note on standard error. Any other is returned as it is.
DenseTensor InWidthOf(const TensorInfo& input, const DenseTensor& array, const std::string& path);

}  // namespace scull::cli
