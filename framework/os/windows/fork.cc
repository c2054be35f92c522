#include "framework/os/fork.h"

#include "framework/os/windows/api.h"

namespace scull {

// Windows has no forks. But at exit it kills all other threads before it destroys the libraries'
// globals, and those then find what they would in a child.
int ForkGeneration() {
  static const auto is_exiting = reinterpret_cast<BOOLEAN(WINAPI*)()>(reinterpret_cast<void*>(
      GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "RtlDllShutdownInProgress")));
  return is_exiting() ? 1 : 0;
}

ForkDelay::ForkDelay() = default;
ForkDelay::~ForkDelay() = default;

}  // namespace scull
