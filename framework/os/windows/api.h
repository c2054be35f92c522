#pragma once

// Windows' own header, and what the files that call it share. They use only its wide functions, so
// the host's code page does not matter.

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <filesystem>
#include <string>
#include <system_error>

#include "framework/os/file.h"

namespace scull {

inline constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

inline std::error_code LastError() {
  return {static_cast<int>(GetLastError()), std::system_category()};
}

// Only the low 32 bits of a handle count, and the invalid one is -1.
inline HANDLE HandleOf(const FileHandle& file) { return LongToHandle(file.number()); }
inline FileHandle Owning(HANDLE handle, const std::string& path) {
  return {static_cast<int>(HandleToLong(handle)), path};
}

// For the functions that fill a buffer, or else say that it is too small. Empty on failure.
template <typename Fill>
std::wstring FilledText(const Fill& fill) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(2 * text.size())) {
    const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
    if (length < text.size()) return text.substr(0, length);
  }
}

// An absolute path with \\?\ in front, which lifts the limit of 260 characters.
std::wstring Verbatim(const std::filesystem::path& absolute);

// Where an open file or folder really is. Empty on failure.
std::filesystem::path FinalPath(const FileHandle& file);

bool DifferOnlyInCase(std::wstring_view first, std::wstring_view second);

}  // namespace scull
