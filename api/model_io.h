#pragma once

// From files or bytes to a Program and its weights, whatever the format, and back.

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "framework/formats/program_proto.h"

namespace scull {

// A model whose program has been read and whose weights have not.
struct ModelSource {
  Program program;
  std::string format;  // for people: "Paddle protobuf", "PIR JSON", ...
  // Reads the stored weights onto a place and checks them against the program as it was read.
  // It may be called again later, and from any thread.
  std::function<NamedTensors(const Place&)> load_weights;
};

struct OpenOptions {
  std::string params = {};  // the weights file, if it is not where the layout says
  int threads = 0;
  bool map_weights = false;
  DebugAttrs debug_attrs = DebugAttrs::kDrop;
};

// Needs no weights until `load_weights` is called.
SCULL_API ModelSource OpenModel(const std::string& model, const OpenOptions& options = {});

// `weights` holds the bytes of a weights file as a uint8 tensor, which may be the host's own
// memory.
SCULL_API ModelSource OpenModelInMemory(std::string_view program, const DenseTensor& weights,
                                        const OpenOptions& options = {});

}  // namespace scull
