#include "framework/core/device_queue.h"

#include <map>

#include "framework/os/fork.h"

namespace scull {
namespace {

QueueGetter SetOrFindQueueGetter(std::string_view kind, QueueGetter replacement) {
  static std::mutex mutex;
  const ForkSafeLock lock(mutex);
  static auto* const getters = new std::map<std::string, QueueGetter>;
  QueueGetter& getter = (*getters)[std::string(kind)];
  if (replacement) getter = replacement;
  return getter;
}

}  // namespace

bool RegisterQueueGetter(std::string_view kind, QueueGetter getter) {
  return SetOrFindQueueGetter(kind, getter) != nullptr;
}

DeviceQueue* QueueOf(const DeviceContext& context) {
  const QueueGetter getter = SetOrFindQueueGetter(context.place().kind(), nullptr);
  return getter ? &getter(context) : nullptr;
}

void* StreamOf(const DeviceContext& context) {
  DeviceQueue* queue = QueueOf(context);
  return queue ? queue->stream() : nullptr;
}

}  // namespace scull
