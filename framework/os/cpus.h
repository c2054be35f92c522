#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace scull {

// The cores in the calling thread's affinity mask, narrowed to `wanted` if any of those is in it.
std::vector<int> AllowedCpus(const std::vector<int>& wanted = {});

inline constexpr const char* kCpuFolder = "/sys/devices/system/cpu";

// For each core, a number that is larger for a faster one, or 0 if the system does not say.
// Only Linux says so in a folder.
std::vector<int64_t> CoreCapacities(const std::string& cpu_folder);

void PinThisThread(const std::vector<int>& cpus);

// How many cores' worth of time the process's control groups allow, rounded up, if they set a
// quota. Both versions are read. `root` stands in front of every path. Only Linux has them.
std::optional<int> CpuQuota(const std::string& root = "");

}  // namespace scull
