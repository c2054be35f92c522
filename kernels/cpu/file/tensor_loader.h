#pragma once

// Moves elements from a file onto a place: the host's share of `load` and `load_combine`.

#include <span>
#include <string>
#include <vector>

#include "framework/core/device_context.h"
#include "framework/formats/tensor_record.h"

namespace scull {

struct LoadOptions {
  bool as_fp16 = false;
  bool map = false;  // on the CPU, view the source's bytes where they are aligned and unconverted
};

// The CPU's threads read straight into the tensors. Any other place is fed through a few staging
// buffers, so reading overlaps copying and no large tensor is ever whole on the host.
SCULL_API std::vector<DenseTensor> LoadTensors(const DeviceContext& device,
                                               const ByteSource& source,
                                               std::span<const StoredTensor> stored,
                                               std::span<const std::string> names,
                                               const LoadOptions& options);

}  // namespace scull
