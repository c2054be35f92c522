#include "framework/core/device_stream.h"

#include <map>

#include "framework/os/fork.h"

namespace scull {
namespace {

StreamGetter SetOrFindStreamGetter(std::string_view kind, StreamGetter replacement) {
  static std::mutex mutex;
  const ForkSafeLock lock(mutex);
  static auto* const getters = new std::map<std::string, StreamGetter>;
  StreamGetter& getter = (*getters)[std::string(kind)];
  if (replacement) getter = replacement;
  return getter;
}

}  // namespace

bool RegisterStreamGetter(std::string_view kind, StreamGetter getter) {
  return SetOrFindStreamGetter(kind, getter) != nullptr;
}

void* StreamOf(const DeviceContext& context) {
  const StreamGetter getter = SetOrFindStreamGetter(context.place().kind(), nullptr);
  return getter ? getter(context) : nullptr;
}

}  // namespace scull
