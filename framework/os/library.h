#pragma once

// Shared libraries: plug-ins, back ends, and Scull's own.

#include <filesystem>
#include <string>
#include <string_view>

#include "framework/core/export.h"

namespace scull {

std::string_view LibraryExtension();  // with its dot

struct OpenedLibrary {
  void* handle = nullptr;  // the same each time that one library is opened; null on failure
  std::string error;
};

// Binds all its symbols now, and shows them to no other library. It is never closed.
SCULL_API OpenedLibrary OpenLibrary(const std::filesystem::path& path);

// Null if the library does not export it.
SCULL_API void* FindSymbol(const OpenedLibrary& library, const char* name);

// The library or program whose code or constants include `address`. Empty if there is none.
std::filesystem::path LibraryHolding(const void* address);

// The file that holds Scull's code: its shared library, or a program that links the static one.
std::filesystem::path OwnLibraryPath();
bool IsOwnLibraryShared();

}  // namespace scull
