#pragma once

#include <string_view>
#include <vector>

#include "framework/core/data_type.h"
#include "framework/core/place.h"
#include "framework/registry/kernel_key.h"

namespace scull {

class Graph;
using Pass = void (*)(Graph&);

// How a kind of place wants programs rewritten for its kernels.
struct BackEnd {
  std::vector<Pass> passes;               // after those that suit every place; see passes.h
  DataLayout layout = DataLayout::NCHW;   // in which it would keep images
  std::vector<DataType> precisions = {};  // for which it has tuned kernels
  int most_planar_channels = 0;           // of an NCHW image that its convolutions read as it is
};

SCULL_API bool RegisterBackEnd(std::string_view place_kind, BackEnd back_end);

// A place that has registered none gets no passes of its own.
const BackEnd& BackEndOf(const Place& place);

}  // namespace scull
