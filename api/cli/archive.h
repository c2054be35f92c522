#pragma once

#include <map>
#include <string>

namespace scull::cli {

// Each file's bytes, by its path in the archive, such as "model/inference.yml".
using ArchiveFiles = std::map<std::string, std::string>;

// Unpacks a zip or tar file, compressed or not, into memory. A link becomes a copy of the file that
// it leads to, or is left out if that is not in the archive.
ArchiveFiles ReadArchive(const std::string& path);

}  // namespace scull::cli
