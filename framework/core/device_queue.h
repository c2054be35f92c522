#pragma once

// What the runtime asks of a device's queue of work beyond DeviceContext, which is public and so
// cannot grow. A back end need not offer it.

#include <memory>

#include "framework/core/device_context.h"

namespace scull {

class DeviceQueue {
 public:
  // The device's own handle, such as a cudaStream_t.
  virtual void* stream() = 0;
  // Once it is freed, its memory is not reused until the device's default stream has caught up, so
  // another library may let go of it with work still queued there.
  virtual std::shared_ptr<Buffer> NewBufferForOthers(size_t bytes) = 0;

 protected:
  ~DeviceQueue() = default;
};

using QueueGetter = DeviceQueue& (*)(const DeviceContext&);

// Returns true, so that a static initialiser can call it.
SCULL_API bool RegisterQueueGetter(std::string_view kind, QueueGetter getter);

// Null if that kind of device has none.
SCULL_API DeviceQueue* QueueOf(const DeviceContext& context);
SCULL_API void* StreamOf(const DeviceContext& context);

// Queues a copy, on the tensor's own place, that may be handed to another library.
inline DenseTensor CopyForOthers(const DeviceContext& context, const DenseTensor& tensor) {
  DeviceQueue* queue = QueueOf(context);
  DenseTensor copy = tensor;
  copy.ResetBuffer(queue ? queue->NewBufferForOthers(tensor.bytes())
                         : context.NewBuffer(tensor.bytes()));
  context.Copy(copy.buffer()->data, tensor.raw_data(), tensor.bytes());
  return copy;
}

}  // namespace scull
