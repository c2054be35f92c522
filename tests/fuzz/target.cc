#include "tests/fuzz/target.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "framework/formats/byte_source.h"
#include "framework/os/path.h"

namespace scull::fuzz {

void Require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "this does not hold: %s\n", property);
  std::abort();
}

bool Succeeds(FunctionRef<void()> action) try {
  action();
  return true;
} catch (const Error& error) {
  Require(error.code() != StatusCode::kInternal,
          StrCat("no internal error: ", error.what()).c_str());
  return false;
}

std::vector<std::string> ReadFiles(const std::string& folder, std::string_view ending) {
  std::set<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (const std::string path = AsText(entry.path()); path.ends_with(ending)) paths.insert(path);
  }
  std::vector<std::string> files;
  for (const std::string& path : paths) files.push_back(ByteSource::File(path).ReadAll());
  return files;
}

}  // namespace scull::fuzz
