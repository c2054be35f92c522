#include "ops/passes/folding.h"

#include <algorithm>
#include <utility>

#include "framework/core/huge_page_slab.h"
#include "framework/executor/arena.h"
#include "framework/registry/bound_op.h"
#include "framework/registry/op_precedence.h"
#include "ops/import/users_ops.h"

namespace scull {
namespace {

// How far folding may enlarge the weights, op by op and in all. Dequantising and packing both
// enlarge a weight, but a tensor of zeros is cheaper to make at each run than to keep.
constexpr int64_t kMostGrowth = 16;
constexpr int64_t kFreeBytesOfOneFold = 1 << 20;
constexpr int64_t kFreeBytesOfAllFolds = 64 << 20;

// -1 if a size is not known yet.
int64_t TotalBytes(const std::vector<std::string>& names, const Scope& scope) {
  int64_t bytes = 0;
  for (const std::string& name : names) {
    const auto& tensor = scope.FindVar(name)->Get<DenseTensor>();
    if (tensor.numel() < 0 || std::cmp_greater(tensor.bytes(), INT64_MAX - bytes)) return -1;
    bytes += static_cast<int64_t>(tensor.bytes());
  }
  return bytes;
}

}  // namespace

// Huge pages, for tensors whose total size is not known beforehand.
class Folder::Slabs final : public detail::BufferSource {
 public:
  std::shared_ptr<Buffer> Take(size_t bytes) override {
    constexpr size_t kSlabBytes = 32 << 20, kCacheLine = 64;
    bytes = (bytes + kCacheLine - 1) / kCacheLine * kCacheLine;
    if (!slab_ || slab_->room() < bytes) slab_.emplace(std::max(bytes, kSlabBytes));
    return slab_->Take(bytes);
  }

 private:
  std::optional<HugePageSlab> slab_;
};

Folder::Folder(const NamedTensors& weights, const Limits& limits)
    : limits_(limits), spare_bytes_(std::min(kFreeBytesOfAllFolds, limits.max_activation_bytes)) {
  int64_t total = 0;
  for (const auto& [name, weight] : weights) total += BytesOf(weight);
  spare_bytes_ += kMostGrowth * total;
  if (std::cmp_greater_equal(total, HugePageSlab::kWorthwhile)) slabs_ = std::make_unique<Slabs>();
}

Folder::~Folder() = default;

std::optional<NamedTensors> Folder::Run(const OpDesc& op, const NamedTensors& inputs,
                                        const Place& where) const try {
  if (spare_bytes_ < 0) return {};
  Scope scope;
  for (const auto& [name, input] : inputs) *scope.Var(name)->GetMutable<DenseTensor>() = input;
  for (const std::string& name : op.OutputNames()) scope.Var(name);

  Arena arena(spare_bytes_);
  Arena::Leases leases;
  arena.Attach(*DeviceContextPool::Instance().Get(where));
  // Only the kernel knows the size of a packed weight, which is of the order of the original's.
  const bool packs = op.type.starts_with("_pack_");
  packs ? arena.set_lasting_source(slabs_.get()) : arena.Serve(&leases);

  // A user's kernel may ask for the type of its op.
  OpDesc own = op;
  own.type = OwnOpName(op.type);
  const OpsAsOf ops(own.type == op.type ? OpEpoch::kBuiltInFirst : OpEpoch::kLatest);
  const auto instance = OpRegistry::CreateOp(std::move(own), Origin::kFile);
  OpHost host(where, FilePermissions::None(), limits_);
  BoundOp bound(*instance, scope, host);
  bound.Refresh();
  const int64_t written = packs ? 0 : TotalBytes(op.OutputNames(), scope);
  const int64_t most = kFreeBytesOfOneFold + kMostGrowth * TotalBytes(op.InputNames(), scope);
  if (written < 0 || written > std::min(most, spare_bytes_)) return {};
  bound.Compute();
  bound.context().device_context().Wait();
  bound.context().device_context().CheckIndexFault();

  arena.Serve(nullptr);
  NamedTensors outputs;
  for (const std::string& name : op.OutputNames()) {
    const auto& output = scope.FindVar(name)->Get<DenseTensor>();
    // The allowance counts elements, so none may hold on to a far larger buffer, as a slice can.
    const bool is_part = output.initialized() && output.buffer()->size > 2 * output.bytes();
    outputs[name] = is_part ? CopyTo(output, output.place()) : output;
  }
  return outputs;
} catch (const Error&) {
  return {};
}

}  // namespace scull
