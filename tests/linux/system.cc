#include "tests/system.h"

#include <sched.h>

#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>

namespace scull::testing {

void SetEnvironment(const char* name, const char* value) {
  value ? setenv(name, value, 1) : unsetenv(name);
}

int64_t ThreadCount() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

double ProcessorSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

int64_t BytesRead() {
  std::string label;
  int64_t bytes = 0;
  std::ifstream("/proc/self/io") >> label >> bytes;
  return bytes;
}

bool IsInMappedFile(const void* address) {
  const auto at = reinterpret_cast<uintptr_t>(address);
  std::ifstream maps("/proc/self/maps");
  uintptr_t begin = 0, end = 0;
  char dash = 0;
  for (std::string rest; std::getline(maps >> std::hex >> begin >> dash >> end, rest);) {
    if (begin <= at && at < end) return rest.find('/') != rest.npos;
  }
  return false;
}

std::vector<int> CoresOfThisThread() {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.push_back(core);
  }
  return cores;
}

void KeepThisThreadOn(int core) {
  cpu_set_t one{};
  CPU_SET(core, &one);
  sched_setaffinity(0, sizeof one, &one);
}

}  // namespace scull::testing
