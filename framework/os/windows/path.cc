#include "framework/os/path.h"

#include <algorithm>
#include <array>
#include <cwchar>

#include "framework/os/windows/api.h"

namespace scull {

namespace fs = std::filesystem;

namespace {

constexpr std::wstring_view kVerbatim = LR"(\\?\)";
constexpr std::wstring_view kVerbatimShare = LR"(\\?\UNC\)";

std::wstring WithBackslashes(std::wstring path) {
  std::ranges::replace(path, L'/', L'\\');
  return path;
}

bool HasDrive(std::wstring_view path) {
  return path.size() >= 2 && path[1] == L':' && (path[0] | 32) >= L'a' && (path[0] | 32) <= L'z';
}

// Takes \\?\ off the path of a drive or a share.
std::wstring Ordinary(const fs::path& path) {
  const std::wstring text = WithBackslashes(path.native());
  if (text.starts_with(kVerbatimShare)) return LR"(\\)" + text.substr(kVerbatimShare.size());
  const bool is_on_drive = text.starts_with(kVerbatim) && HasDrive(text.substr(kVerbatim.size()));
  return is_on_drive ? text.substr(kVerbatim.size()) : text;
}

// These are devices in every folder, and with any extension.
bool IsDeviceName(std::wstring_view name) {
  name = name.substr(0, name.find_first_of(L".:"));
  name = name.substr(0, name.find_last_not_of(L' ') + 1);
  const auto is = [](std::wstring_view text, std::initializer_list<std::wstring_view> names) {
    return std::ranges::any_of(names, [&](auto other) { return DifferOnlyInCase(text, other); });
  };
  constexpr std::wstring_view kPortNumbers = L"0123456789\u00b9\u00b2\u00b3";
  return is(name, {L"NUL", L"CON", L"PRN", L"AUX", L"CONIN$", L"CONOUT$"}) ||
         (name.size() == 4 && is(name.substr(0, 3), {L"COM", L"LPT"}) &&
          kPortNumbers.find(name[3]) != name.npos);
}

std::string_view FaultInName(std::wstring_view name) {
  if (name.empty() || name == L"." || name == L"..") return {};
  if (IsDeviceName(name)) return "it names a device, not a regular file";
  if (name.find(L':') != name.npos) return "a colon names a stream, not a regular file";
  if (name.ends_with(L'.') || name.ends_with(L' ')) {
    return "Windows drops a dot or a space from the end of a name";
  }
  const auto is_reserved = [](wchar_t c) { return c < L' ' || std::wcschr(L"<>\"|?*", c); };
  return std::ranges::any_of(name, is_reserved) ? "Windows allows none of <>\"|?* in a name" : "";
}

// For asking about a file or folder, without the right to read it.
FileHandle Glance(const fs::path& absolute, std::error_code& error) {
  const HANDLE handle = CreateFileW(Verbatim(absolute).c_str(), 0, kShareAll, nullptr,
                                    OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  error = handle == INVALID_HANDLE_VALUE ? LastError() : std::error_code();
  return Owning(handle, {});
}

// Its volume and its number there, or zeros if it does not exist.
std::array<DWORD, 3> IdentityOf(const fs::path& absolute) {
  std::error_code absent;
  BY_HANDLE_FILE_INFORMATION about{};
  GetFileInformationByHandle(HandleOf(Glance(absolute, absent)), &about);
  return {about.dwVolumeSerialNumber, about.nFileIndexHigh, about.nFileIndexLow};
}

}  // namespace

bool DifferOnlyInCase(std::wstring_view first, std::wstring_view second) {
  return first.size() == second.size() &&
         CompareStringOrdinal(first.data(), static_cast<int>(first.size()), second.data(),
                              static_cast<int>(second.size()), TRUE) == CSTR_EQUAL;
}

std::wstring Verbatim(const fs::path& absolute) {
  const std::wstring text = Ordinary(absolute);
  if (text.starts_with(LR"(\\)")) return std::wstring(kVerbatimShare) + text.substr(2);
  return std::wstring(kVerbatim) + text;
}

fs::path FinalPath(const FileHandle& file) {
  return Ordinary(FilledText([&](wchar_t* text, DWORD size) {
    return GetFinalPathNameByHandleW(HandleOf(file), text, size, FILE_NAME_NORMALIZED);
  }));
}

fs::path AsPath(std::string_view text) {
  const int bytes = static_cast<int>(text.size());
  std::wstring wide(bytes, L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), bytes, wide.data(), bytes));
  return wide;
}

std::string AsText(const fs::path& path) {
  const int units = static_cast<int>(path.native().size());
  std::string text(3 * path.native().size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, path.c_str(), units, text.data(), 3 * units, nullptr,
                                  nullptr));
  std::ranges::replace(text, '\\', '/');
  return text;
}

std::string_view FaultInPath(std::string_view path, PathAuthor author) {
  if (path.empty()) return {};
  if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path.data(),
                           static_cast<int>(path.size()), nullptr, 0)) {
    return "the path is not UTF-8";
  }
  if (author == PathAuthor::kModel && WithBackslashes(AsPath(path)).starts_with(LR"(\\)")) {
    return "a model may not name a network share or a device";
  }
  const std::wstring whole = Ordinary(AsPath(path));
  if (whole.starts_with(kVerbatim) || whole.starts_with(LR"(\\.\)")) {
    return "it names a device, not a regular file";
  }
  std::wstring_view rest = whole;
  if (HasDrive(rest)) {
    rest.remove_prefix(2);
    if (author == PathAuthor::kModel && !rest.starts_with(L'\\')) {
      return "a model may not name a drive's working directory";
    }
  }
  for (size_t start = 0, end = 0; start < rest.size(); start = end + 1) {
    end = std::min(rest.find(L'\\', start), rest.size());
    const std::string_view fault = FaultInName(rest.substr(start, end - start));
    if (!fault.empty()) return fault;
  }
  return {};
}

fs::path StartingAt(const fs::path& folder, const fs::path& path) {
  return WithBackslashes(path.native()).starts_with(LR"(\\)") ? path : folder / path;
}

fs::path AbsolutePath(const fs::path& path, std::error_code& error) {
  const std::wstring ordinary = Ordinary(path);
  std::wstring whole = FilledText([&](wchar_t* text, DWORD size) {
    return GetFullPathNameW(ordinary.c_str(), size, text, nullptr);
  });
  error = whole.empty() ? LastError() : std::error_code();
  return whole;
}

fs::path FoldedPath(const fs::path& path) {
  std::wstring text = WithBackslashes(path.lexically_normal().native());
  const int size = static_cast<int>(text.size());
  LCMapStringW(LOCALE_INVARIANT, LCMAP_UPPERCASE, text.data(), size, text.data(), size);
  return text;
}

fs::path ResolvedPath(const fs::path& path, std::error_code& error) {
  const fs::path whole = AbsolutePath(path, error);
  if (error) return whole;
  const FileHandle file = Glance(whole, error);
  if (!error) {
    fs::path resolved = FinalPath(file);
    if (resolved.empty()) error = LastError();
    return resolved;
  }
  const bool is_absent =
      error.value() == ERROR_FILE_NOT_FOUND || error.value() == ERROR_PATH_NOT_FOUND;
  if (!is_absent || !whole.has_relative_path()) return whole;
  return ResolvedPath(whole.parent_path(), error) / whole.filename();
}

bool IsWithin(const fs::path& path, const fs::path& folder) {
  std::wstring root = Ordinary(folder);
  if (!root.ends_with(L'\\')) root += L'\\';
  const std::wstring start = (Ordinary(path) + L'\\').substr(0, root.size());
  // A folder can be told to heed case, and may then hold both.
  return start == root || (DifferOnlyInCase(start, root) && IdentityOf(start) == IdentityOf(root));
}

}  // namespace scull
