#include "framework/registry/kernel.h"
#include "kernels/common/strided.h"
#include "kernels/cpu/fused/tuned.h"

namespace scull::tuned {
namespace {

// Others may still read the first tensor. They never look behind its end, so no value changes.
class Append final : public OpKernel<float> {
  void Compute(const ExecutionContext& c) const override {
    const auto& ctx = c.device_context<CPUContext>();
    const InputList parts = c.Inputs("X");
    const DenseTensor &head = parts[0], &tail = parts[1];
    DenseTensor* out = c.Output<DenseTensor>("Out");
    const int64_t rows = out->dims().Product(0, out->dims().Axis(c.Attr<int>("axis")));
    if (out->numel() == 0) return static_cast<void>(ctx.Alloc(out));

    std::shared_ptr<Buffer> buffer = latest_.lock();
    const bool is_extended = rows == 1 && buffer && head.buffer() == buffer &&
                             head.raw_data() == buffer->data && head.bytes() == used_ &&
                             out->bytes() <= buffer->size;
    if (!is_extended && rows == 1) latest_ = buffer = NewRoom(ctx, out->numel());
    if (rows == 1) out->ResetBuffer(buffer);
    used_ = rows == 1 ? out->bytes() : 0;

    const int64_t width = out->numel() / rows, first = head.numel() / rows;
    if (!is_extended) CopyStrided(ctx, {rows, first}, head, {0, {first, 1}}, out, {0, {width, 1}});
    CopyStrided(ctx, {rows, width - first}, tail, {0, {width - first, 1}}, out,
                {first, {width, 1}});
  }

  // The arena's slot gets a wrapper of its own, so that `latest_` cannot outlive this use of it.
  static std::shared_ptr<Buffer> NewRoom(const CPUContext& ctx, int64_t count) {
    const auto slot = std::make_shared<Temporary>(ctx, DDim{count + count / 2});
    return std::make_shared<Buffer>(
        Buffer{slot->data(), slot->dims()[0] * sizeof(float), ctx.place(), slot});
  }

  mutable std::weak_ptr<Buffer> latest_;
  mutable size_t used_ = 0;
};

}  // namespace

REGISTER_OP_CPU_KERNEL(_append, Append);

}  // namespace scull::tuned
