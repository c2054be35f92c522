#include "framework/os/library.h"

#include "framework/os/windows/api.h"

namespace scull {
namespace {

std::string WhyNotLoaded(DWORD error) {
  switch (error) {
    case ERROR_MOD_NOT_FOUND:
      return "a library that it needs is neither beside it nor beside the program";
    case ERROR_PROC_NOT_FOUND:
      return "a library that it needs lacks a function that it calls";
    case ERROR_BAD_EXE_FORMAT:
      return "it is not a library for 64-bit Windows";
    default:
      return "Windows error " + std::to_string(error);
  }
}

}  // namespace

std::string_view LibraryExtension() { return ".dll"; }

OpenedLibrary OpenLibrary(const std::filesystem::path& path) {
  DWORD earlier_mode = 0;
  SetThreadErrorMode(SEM_FAILCRITICALERRORS, &earlier_mode);  // or a failure opens a dialogue
  // What it needs is looked for beside it, and never in the working directory.
  const HMODULE handle =
      LoadLibraryExW(std::filesystem::path(path).make_preferred().c_str(), nullptr,
                     LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  const DWORD error = GetLastError();
  SetThreadErrorMode(earlier_mode, nullptr);
  return {handle, handle ? "" : WhyNotLoaded(error)};
}

std::filesystem::path LibraryHolding(const void* address) {
  HMODULE library = nullptr;
  if (!GetModuleHandleExW(
          GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
          static_cast<const wchar_t*>(address), &library)) {
    return {};
  }
  return FilledText(
      [&](wchar_t* text, DWORD size) { return GetModuleFileNameW(library, text, size); });
}

void* FindSymbol(const OpenedLibrary& library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library.handle), name));
}

std::filesystem::path OwnLibraryPath() {
  return LibraryHolding(reinterpret_cast<void*>(&OwnLibraryPath));
}

bool IsOwnLibraryShared() {
  return DifferOnlyInCase(OwnLibraryPath().filename().native(), L"scull.dll");
}

}  // namespace scull
