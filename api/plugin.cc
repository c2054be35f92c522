#include "api/plugin.h"

#include <filesystem>
#include <fstream>
#include <map>

#include "framework/os/fork.h"
#include "framework/os/library.h"
#include "framework/registry/op_table.h"

namespace scull {
namespace {

// A plug-in would bring the shared library with it, and register in that copy instead of ours.
void RequireSharedLibrary() {
  SCULL_ENFORCE(OwnLibraryPath().filename().string().starts_with("libscull"),
                "plug-ins need Scull's shared library, and this program links the static one");
}

void CheckStamps(const std::filesystem::path& path) {
  const std::string_view ours = detail::kBuildStamp;
  const std::string_view marker = ours.substr(0, ours.find(SCULL_VERSION));
  const size_t words = marker.find("built");
  std::ifstream file(path, std::ios::binary);
  SCULL_ENFORCE(std::filesystem::is_regular_file(path) && file, "there is no such readable file");
  bool is_stamped = false;
  for (std::string text; std::getline(file, text, '\0');) {
    const size_t at = text.find(marker);
    if (at == std::string::npos) continue;
    if (text.substr(at) != ours) {
      Fail(StatusCode::kFailedPrecondition, "it was ", text.substr(at + words, 200),
           ", and this library was ", ours.substr(words), "; build the plug-in again");
    }
    is_stamped = true;
  }
  SCULL_ENFORCE(is_stamped, "it is not a Scull plug-in, or it does not include <scull/scull.h>");
}

}  // namespace

void LoadPlugin(const std::string& path) try {
  RequireSharedLibrary();
  CheckStamps(path);

  // A library registers only the first time that it is opened, so a refusal has to be remembered.
  static std::mutex mutex;
  const ForkSafeLock lock(mutex);
  static std::map<void*, std::string> refusals;
  OpenedLibrary library;
  const std::vector<std::string> errors =
      RegisterAllOrNothing([&] { library = OpenLibrary(std::filesystem::absolute(path)); });
  SCULL_ENFORCE(library.handle != nullptr, library.error);
  if (!errors.empty()) refusals[library.handle] = errors.front();
  if (refusals.contains(library.handle)) Fail(StatusCode::kAlreadyExists, refusals[library.handle]);
} catch (...) {
  RethrowWithContext(StrCat("cannot load plug-in '", path, "': "));
}

}  // namespace scull
