#include "framework/core/device_context.h"

#include <utility>

#include "framework/core/device_registry.h"
#include "framework/os/threads.h"

namespace scull {
namespace {

thread_local DeviceContextPool* active_pool = nullptr;

}  // namespace

std::shared_ptr<Buffer> DeviceContext::NewStagingBuffer(size_t bytes) const {
  return DeviceContextPool::Instance().Get(CPUPlace())->NewBuffer(bytes);
}

std::unique_ptr<Fence> DeviceContext::Upload(void* target, const void* staged, size_t bytes) const {
  CopyFromHost(target, staged, bytes);
  return nullptr;
}

void DeviceContext::ThrowIndexFault() const {
  Wait();  // the device may be halfway through the record
  const IndexFault fault = std::exchange(*fault_, {});
  SCULL_ENFORCE(fault.size >= 0, fault.what);  // a fault that is not about an index
  Fail(StatusCode::kOutOfRange, fault.what, " is ", fault.index, ", outside [0, ", fault.size, ")");
}

DeviceContextPool& DeviceContextPool::Instance() {
  if (active_pool) return *active_pool;
  thread_local DeviceContextPool* const own_pool = [] {
    const auto pool = std::make_shared<DeviceContextPool>(DeviceOptions{.threads = 1});
    KeepUntilThreadEnds(pool);
    return pool.get();
  }();
  return *own_pool;
}

DeviceContext* DeviceContextPool::Get(const Place& place) {
  for (const auto& context : contexts_) {
    if (context->place() == place) return context.get();
  }
  auto context = MakeDeviceContext(place, options_);
  return contexts_.emplace_back(std::move(context)).get();
}

void DeviceContextPool::Copy(const DenseTensor& source, const Place& place, DenseTensor* target) {
  const Place from = source.place();
  if (from != place && !from.is_cpu() && !place.is_cpu()) {
    DenseTensor host;
    Copy(source, CPUPlace(), &host);
    Copy(host, place, target);
    return;
  }
  const void* input = source.raw_data();
  target->Resize(source.dims()).set_lod(source.lod());
  void* output = target->mutable_data(*Get(place), source.dtype());
  if (source.bytes() == 0) return;
  if (from == place) {
    Get(place)->Copy(output, input, source.bytes());
  } else if (from.is_cpu()) {
    Get(place)->CopyFromHost(output, input, source.bytes());
  } else {
    Get(from)->CopyToHost(output, input, source.bytes());
  }
}

DeviceContextPool::Activation::Activation(DeviceContextPool& pool)
    : previous_(std::exchange(active_pool, &pool)) {}

DeviceContextPool::Activation::~Activation() { active_pool = previous_; }

}  // namespace scull
