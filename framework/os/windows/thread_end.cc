#include "framework/os/thread_end.h"

#include <vector>

#include "framework/os/windows/api.h"

namespace scull {
namespace {

using Kept = std::vector<std::shared_ptr<void>>;

void WINAPI DropKept(void* kept) { delete static_cast<Kept*>(kept); }

DWORD NewSlot() {
  // Threads that outlive the host's FreeLibrary still call DropKept.
  HMODULE ours = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<const wchar_t*>(&DropKept), &ours);
  return FlsAlloc(DropKept);
}

}  // namespace

void KeepUntilThreadEnds(std::shared_ptr<void> object) {
  static const DWORD slot = NewSlot();
  auto* kept = static_cast<Kept*>(FlsGetValue(slot));
  if (!kept) FlsSetValue(slot, kept = new Kept);
  kept->push_back(std::move(object));
}

}  // namespace scull
