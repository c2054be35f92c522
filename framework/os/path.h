#pragma once

// Paths are UTF-8 strings in every interface. std::filesystem's own conversions may use another
// encoding on Windows, and MinGW's knows neither links nor network shares, so use these.

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "framework/core/export.h"

namespace scull {

SCULL_API std::filesystem::path AsPath(std::string_view text);
SCULL_API std::string AsText(const std::filesystem::path& path);  // with / between the names

enum class PathAuthor { kHost, kModel };

// Why the system would not take `path` for the ordinary file that it seems to name, or empty. It
// goes by spelling alone, because even a look at a device or another machine has effects.
SCULL_API std::string_view FaultInPath(std::string_view path, PathAuthor author);

// `path` itself, unless it is relative.
std::filesystem::path StartingAt(const std::filesystem::path& folder,
                                 const std::filesystem::path& path);

SCULL_API std::filesystem::path AbsolutePath(const std::filesystem::path& path,
                                             std::error_code& error);

// Equal for all spellings of one name, as far as links play no part.
std::filesystem::path FoldedPath(const std::filesystem::path& path);

// Absolute, and free of links as far as it exists.
std::filesystem::path ResolvedPath(const std::filesystem::path& path, std::error_code& error);

// Whether a resolved path is a resolved folder, or lies anywhere in it.
bool IsWithin(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace scull
