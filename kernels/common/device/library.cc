#include "kernels/common/device/library.h"

#include <algorithm>
#include <atomic>
#include <climits>

#include "framework/core/log.h"

namespace scull {
namespace {

using PlanKey = std::vector<int64_t>;

void AddToKey(PlanKey& key, auto... numbers) {
  (key.push_back(static_cast<int64_t>(numbers)), ...);
}

PlanKey KeyOf(const Gemm& job) {
  PlanKey key;
  AddToKey(key, job.dtype, job.result_dtype, job.m, job.n, job.k, job.batch, IsAligned(job.c));
  for (const Gemm::Operand& matrix : {job.a, job.b}) {
    AddToKey(key, matrix.transposed, matrix.leading, matrix.stride, IsAligned(matrix.data));
  }
  return key;
}

PlanKey KeyOf(const Convolution& job) {
  const ConvSpec& conv = job.spec;
  PlanKey key;
  AddToKey(key, job.dtype, conv.groups, conv.transposed, conv.in.channels_last,
           conv.in.spatial_rank, conv.in.batch, conv.in.channels, conv.out.channels);
  for (int at = 0; at < 3; ++at) {
    const WindowAxis& axis = conv.window[at];
    AddToKey(key, conv.in.size[at], conv.out.size[at], axis.size, axis.stride, axis.dilation,
             axis.pad_before);
  }
  return key;
}

std::string Describe(const Gemm& job) {
  return StrCat("a product of ", job.n, " by ", job.k, " and ", job.k, " by ", job.m);
}

std::string Describe(const Convolution& job) {
  return StrCat("a convolution of ", job.spec.in.dims(), " with ", FilterDims(job.spec));
}

// Once in a process for each kind, since a model may have many such ops.
template <typename Job>
void WarnOfRefusal(const Place& place, const Job& job) {
  static std::atomic_flag has_warned;
  if (has_warned.test_and_set()) return;
  Warn(StrCat("the library of ", place, " declined ", Describe(job), " in ", job.dtype,
              ". What it declines runs on slower kernels"));
}

template <typename Job>
bool PlanAndRun(const PlaceContext& ctx, const Job& job) {
  const PlanKey key = KeyOf(job);  // the two kinds differ in length
  std::shared_ptr<void>& plan = PlansOf(ctx).Get(key, [&] { return PlanInLibrary(ctx, job); });
  if (plan && !static_cast<const LibraryPlan<Job>*>(plan.get())->Run(ctx, job)) plan.reset();
  if (!plan) WarnOfRefusal(ctx.place(), job);
  return plan != nullptr;
}

bool FitsInt(const DDim& dims) {
  double count = 1;
  for (const int64_t size : dims) count *= static_cast<double>(size);
  return count > 0 && count <= INT_MAX;
}

}  // namespace

bool RunInLibrary(const PlaceContext& ctx, const Gemm& job) { return PlanAndRun(ctx, job); }

bool RunInLibrary(const PlaceContext& ctx, const Convolution& job) {
  return IsAligned(job.input) && IsAligned(job.filter) && IsAligned(job.output) &&
         PlanAndRun(ctx, job);
}

bool HasEvenPadding(const ConvSpec& conv, int axis) {
  const WindowAxis& window = conv.window[axis];
  const int64_t padded = FieldOf(conv).size[axis] + 2 * window.pad_before;
  return padded >= window.extent() && padded <= INT_MAX &&
         (padded - window.extent()) / window.stride + 1 == StopsOf(conv).size[axis];
}

bool SuitsLibrary(const ConvSpec& conv) {
  return conv.in.spatial_rank >= 2 && FitsInt(conv.in.dims()) && FitsInt(conv.out.dims()) &&
         FitsInt(FilterDims(conv)) && HasEvenPadding(conv, kDepth) &&
         HasEvenPadding(conv, kHeight) && HasEvenPadding(conv, kWidth);
}

}  // namespace scull
