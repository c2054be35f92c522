#include "tests/system.h"

#include <windows.h>

#include <cstdlib>

// This needs windows.h first.
#include <tlhelp32.h>

namespace scull::testing {

void SetEnvironment(const char* name, const char* value) { _putenv_s(name, value ? value : ""); }

int64_t ThreadCount() {
  const HANDLE threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  THREADENTRY32 thread{sizeof thread};
  int64_t count = 0;
  for (bool more = Thread32First(threads, &thread); more; more = Thread32Next(threads, &thread)) {
    count += thread.th32OwnerProcessID == GetCurrentProcessId();
  }
  CloseHandle(threads);
  return count;
}

double ProcessorSeconds() {
  FILETIME born, ended, kernel, user;
  GetProcessTimes(GetCurrentProcess(), &born, &ended, &kernel, &user);
  const auto ticks = [](FILETIME time) {
    return time.dwHighDateTime * 0x1p32 + time.dwLowDateTime;
  };
  return (ticks(kernel) + ticks(user)) / 1e7;
}

// Wine does not count them.
int64_t BytesRead() {
  IO_COUNTERS counters{};
  GetProcessIoCounters(GetCurrentProcess(), &counters);
  return static_cast<int64_t>(counters.ReadTransferCount);
}

bool IsInMappedFile(const void* address) {
  MEMORY_BASIC_INFORMATION about{};
  VirtualQuery(address, &about, sizeof about);
  return about.Type == MEM_MAPPED;
}

std::vector<int> CoresOfThisThread() {
  GROUP_AFFINITY affinity{};
  GetThreadGroupAffinity(GetCurrentThread(), &affinity);
  std::vector<int> cores;
  for (int core = 0; core < 64; ++core) {
    if ((affinity.Mask >> core & 1) != 0) cores.push_back(core);
  }
  return cores;
}

void KeepThisThreadOn(int core) { SetThreadAffinityMask(GetCurrentThread(), KAFFINITY{1} << core); }

}  // namespace scull::testing
