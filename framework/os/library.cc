#include "framework/os/library.h"

#include <dlfcn.h>

namespace scull {

OpenedLibrary OpenLibrary(const std::filesystem::path& path) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  return {handle, handle ? "" : dlerror()};
}

std::filesystem::path OwnLibraryPath() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&OwnLibraryPath), &self);
  return self.dli_fname;
}

}  // namespace scull
