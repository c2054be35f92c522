#include "framework/os/threads.h"

#include <vector>

#include "framework/os/windows/api.h"

namespace scull {
namespace {

using Kept = std::vector<std::shared_ptr<void>>;

void WINAPI DropKept(void* kept) { delete static_cast<Kept*>(kept); }

// For threads that may still run our code after the host's FreeLibrary. A library that is on its
// way out cannot be kept, so this is done when it is loaded.
[[maybe_unused]] const bool kStaysLoaded = [] {
  HMODULE ours = nullptr;
  return GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                            reinterpret_cast<const wchar_t*>(&DropKept), &ours);
}();

}  // namespace

void KeepUntilThreadEnds(std::shared_ptr<void> object) {
  static const DWORD slot = FlsAlloc(DropKept);
  auto* kept = static_cast<Kept*>(FlsGetValue(slot));
  if (!kept) FlsSetValue(slot, kept = new Kept);
  kept->push_back(std::move(object));
}

void DetachIfJoinCouldHang(std::thread& thread) { thread.detach(); }

}  // namespace scull
