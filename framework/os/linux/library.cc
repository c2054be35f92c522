#include "framework/os/library.h"

#include <dlfcn.h>

namespace scull {

std::string_view LibraryExtension() { return ".so"; }

OpenedLibrary OpenLibrary(const std::filesystem::path& path) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  return {handle, handle ? "" : dlerror()};
}

std::filesystem::path LibraryHolding(const void* address) {
  Dl_info library{};
  return dladdr(address, &library) ? library.dli_fname : "";
}

void* FindSymbol(const OpenedLibrary& library, const char* name) {
  return dlsym(library.handle, name);
}

std::filesystem::path OwnLibraryPath() {
  return LibraryHolding(reinterpret_cast<void*>(&OwnLibraryPath));
}

bool IsOwnLibraryShared() { return OwnLibraryPath().filename().native().starts_with("libscull"); }

}  // namespace scull
