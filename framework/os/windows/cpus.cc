#include "framework/os/cpus.h"

#include <algorithm>

#include "framework/os/windows/api.h"

// Cores are numbered within the thread's processor group, which has at most 64.

namespace scull {
namespace {

constexpr int kCoresInGroup = 8 * sizeof(KAFFINITY);

GROUP_AFFINITY OwnAffinity() {
  GROUP_AFFINITY affinity{};
  GetThreadGroupAffinity(GetCurrentThread(), &affinity);
  return affinity;
}

std::vector<int> CoresIn(KAFFINITY mask) {
  std::vector<int> cores;
  for (int core = 0; core < kCoresInGroup; ++core) {
    if ((mask >> core & 1) != 0) cores.push_back(core);
  }
  return cores;
}

KAFFINITY MaskOf(const std::vector<int>& cores) {
  KAFFINITY mask = 0;
  for (const int core : cores) {
    if (core >= 0 && core < kCoresInGroup) mask |= KAFFINITY{1} << core;
  }
  return mask;
}

}  // namespace

std::vector<int> AllowedCpus(const std::vector<int>& wanted) {
  const KAFFINITY allowed = OwnAffinity().Mask;
  const KAFFINITY narrowed = allowed & MaskOf(wanted);
  return CoresIn(narrowed != 0 ? narrowed : allowed);
}

std::vector<int64_t> CoreCapacities(const std::string&) {
  using Record = SYSTEM_LOGICAL_PROCESSOR_INFORMATION_EX;
  DWORD bytes = 0;
  GetLogicalProcessorInformationEx(RelationProcessorCore, nullptr, &bytes);
  std::vector<char> records(bytes);
  const auto at = [&](size_t offset) { return reinterpret_cast<Record*>(records.data() + offset); };
  if (!GetLogicalProcessorInformationEx(RelationProcessorCore, at(0), &bytes)) return {};
  std::vector<int64_t> capacities;
  for (size_t offset = 0; offset < bytes; offset += at(offset)->Size) {
    const PROCESSOR_RELATIONSHIP& processor = at(offset)->Processor;
    if (processor.GroupMask[0].Group != OwnAffinity().Group) continue;
    for (const int core : CoresIn(processor.GroupMask[0].Mask)) {
      capacities.resize(std::max<size_t>(capacities.size(), core + 1));
      // This is EfficiencyClass, which MinGW's header does not name.
      capacities[core] = reinterpret_cast<const BYTE*>(&processor)[1];
    }
  }
  return capacities;
}

void PinThisThread(const std::vector<int>& cpus) {
  SetThreadAffinityMask(GetCurrentThread(), MaskOf(cpus));
}

std::optional<int> CpuQuota(const std::string&) { return {}; }

}  // namespace scull
