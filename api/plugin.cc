#include "api/plugin.h"

#include <filesystem>
#include <fstream>
#include <map>

#include "api/extension/declarations.h"
#include "framework/os/fork.h"
#include "framework/os/library.h"
#include "framework/os/path.h"
#include "framework/registry/op_table.h"

namespace scull {
namespace {

// The second is that of paddle/extension.h.
constexpr const char* kEntryPoints[] = {"scull_plugin_init", "scull_paddle_ops_init"};

// A plug-in would bring the shared library with it, and register in that copy instead of ours.
void RequireSharedLibrary() {
  SCULL_ENFORCE(IsOwnLibraryShared(),
                "plug-ins need Scull's shared library if they include <scull/scull.h>, and this "
                "program links the static one");
}

// Opening a library runs its code, so what it is has to be told from the texts in its file.
// Returns whether it names the table's entry point.
bool ExaminePlugin(const std::filesystem::path& path) {
  const std::string_view ours = detail::kBuildStamp;
  const std::string_view marker = ours.substr(0, ours.find(SCULL_VERSION));
  const size_t words = marker.find("built");
  std::ifstream file(path, std::ios::binary);
  SCULL_ENFORCE(std::filesystem::is_regular_file(path) && file, "there is no such readable file");
  bool is_stamped = false;
  bool has_entry_point = false;
  bool is_for_paddle = false;
  for (std::string text; std::getline(file, text, '\0');) {
    for (const char* name : kEntryPoints) has_entry_point |= text.ends_with(name);
    is_for_paddle |= text.starts_with("_ZN6paddle17OpMetaInfoBuilder");
    const size_t at = text.find(marker);
    if (at == std::string::npos) continue;
    if (text.substr(at) != ours) {
      Fail(StatusCode::kFailedPrecondition, "it was ", text.substr(at + words, 200),
           ", and this library was ", ours.substr(words), "; build the plug-in again");
    }
    is_stamped = true;
  }
  if (is_stamped) RequireSharedLibrary();
  SCULL_ENFORCE(is_stamped || has_entry_point, "it is not a Scull plug-in",
                is_for_paddle
                    ? ": it was built against Paddle, so build its sources again against "
                      "Scull's paddle/extension.h"
                    : ": it neither exports scull_plugin_init nor includes <scull/scull.h>");
  return has_entry_point;
}

// Returns the first mistake, if there is one.
std::string CallEntryPoint(const OpenedLibrary& library) try {
  bool has_any = false;
  for (const char* name : kEntryPoints) {
    void* entry = FindSymbol(library, name);
    if (entry) plugins::AddPlugin(reinterpret_cast<scull_plugin_entry>(entry));
    has_any |= entry != nullptr;
  }
  SCULL_ENFORCE(has_any, "it does not export ", kEntryPoints[0]);
  return {};
} catch (const Error& error) {
  return error.what();
}

}  // namespace

void LoadPlugin(const std::string& path) try {
  const std::string_view fault = FaultInPath(path, PathAuthor::kHost);
  SCULL_ENFORCE(fault.empty(), fault);
  std::error_code error;
  const std::filesystem::path file = AbsolutePath(AsPath(path), error);  // empty on failure
  const bool has_entry_point = ExaminePlugin(file);

  // A library registers only the first time that it is opened, so a refusal has to be remembered.
  static std::mutex mutex;
  const ForkSafeLock lock(mutex);
  static std::map<void*, std::string> refusals;  // empty for one that was accepted
  OpenedLibrary library;
  std::string refusal;
  const std::vector<std::string> errors = RegisterAllOrNothing([&] {
    library = OpenLibrary(file);
    if (has_entry_point && library.handle && !refusals.contains(library.handle)) {
      refusal = CallEntryPoint(library);
    }
  });
  SCULL_ENFORCE(library.handle != nullptr, library.error);
  refusal = refusals.emplace(library.handle, errors.empty() ? refusal : errors[0]).first->second;
  if (!refusal.empty()) Fail(StatusCode::kAlreadyExists, refusal);
} catch (...) {
  RethrowWithContext(StrCat("cannot load plug-in '", path, "': "));
}

}  // namespace scull
