#include "framework/core/device_registry.h"

#include <absl/strings/str_join.h>

#include <filesystem>
#include <map>

#include "framework/os/fork.h"
#include "framework/os/library.h"
#include "framework/os/path.h"

namespace scull {
namespace {

constexpr std::string_view kLibraryPrefix = "libscull_device_";

struct Devices {
  // Recursive, because a back end registers itself while we are loading it.
  std::recursive_mutex mutex;
  std::map<std::string, DeviceFactory, std::less<>> factories;
  std::map<std::string, std::string, std::less<>> load_errors;
  std::map<std::string, int, std::less<>> first_used_in;  // the fork generation, by kind
};

Devices& devices() {
  static auto* const instance = new Devices;
  return *instance;
}

// The back ends that lie beside this library, by kind.
std::map<std::string, std::filesystem::path> FindBackEnds() {
  std::map<std::string, std::filesystem::path> found;
  std::error_code unreadable;
  const auto folder = OwnLibraryPath().parent_path();
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    const std::string stem = AsText(entry.path().stem());
    if (stem.starts_with(kLibraryPrefix) && entry.path().extension() == LibraryExtension()) {
      found[stem.substr(kLibraryPrefix.size())] = entry.path();
    }
  }
  return found;
}

}  // namespace

bool RegisterDevice(std::string_view kind, DeviceFactory factory) {
  const ForkSafeLock lock(devices().mutex);
  devices().factories.emplace(kind, factory);
  return true;
}

bool HasDeviceKind(std::string_view kind) {
  const ForkSafeLock lock(devices().mutex);
  if (devices().factories.contains(kind)) return true;
  const auto back_ends = FindBackEnds();
  const auto found = back_ends.find(std::string(kind));
  if (found == back_ends.end()) return false;
  const OpenedLibrary library = OpenLibrary(found->second);
  if (!library.handle) devices().load_errors[found->first] = library.error;
  return devices().factories.contains(kind);
}

std::vector<std::string> DeviceKinds() {
  const ForkSafeLock lock(devices().mutex);
  for (const auto& [kind, path] : FindBackEnds()) HasDeviceKind(kind);
  std::vector<std::string> kinds;
  for (const auto& [kind, factory] : devices().factories) kinds.push_back(kind);
  return kinds;
}

namespace {

DeviceFactory FactoryOf(std::string_view kind) {
  const ForkSafeLock lock(devices().mutex);
  if (!HasDeviceKind(kind)) {
    if (const auto error = devices().load_errors.find(kind); error != devices().load_errors.end()) {
      Fail(StatusCode::kUnavailable, "the ", kind, " back end cannot be loaded: ", error->second);
    }
    Fail(StatusCode::kUnavailable, "there is no back end for device '", kind, "': ", kLibraryPrefix,
         kind, LibraryExtension(),
         " is not beside the Scull library. This build has: ", absl::StrJoin(DeviceKinds(), ", "));
  }
  return devices().factories.find(kind)->second;
}

}  // namespace

bool IsLostToFork(const Place& place) {
  const ForkSafeLock lock(devices().mutex);
  const auto use = devices().first_used_in.find(place.kind());
  return use != devices().first_used_in.end() && use->second != ForkGeneration() &&
         FindBackEnds().contains(use->first);
}

void CheckNotLostToFork(const Place& place) {
  if (!IsLostToFork(place)) return;
  Fail(StatusCode::kFailedPrecondition, place, " was used before this process was forked, and a ",
       "device's driver does not survive a fork. Fork first, or spawn the process instead");
}

std::unique_ptr<DeviceContext> MakeDeviceContext(const Place& place, const DeviceOptions& options) {
  const DeviceFactory factory = FactoryOf(place.kind());
  if (!place.is_cpu()) {
    CheckNotLostToFork(place);
    const ForkSafeLock lock(devices().mutex);
    devices().first_used_in.emplace(place.kind(), ForkGeneration());
  }
  return factory(place, options);
}

}  // namespace scull
