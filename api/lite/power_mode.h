#pragma once

#include <string>
#include <vector>

#include "api/lite/paddle_place.h"
#include "framework/os/cpus.h"

namespace scull {

// The cores that a power mode means, or none if it does not bind. The slow cores are those of the
// least capacity and the fast ones are the rest; where all are alike, each is both.
std::vector<int> CoresFor(paddle::lite_api::PowerMode mode,
                          const std::string& cpu_folder = kCpuFolder);

}  // namespace scull
