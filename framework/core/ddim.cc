#include "framework/core/ddim.h"

#include <algorithm>

#include "framework/core/error.h"

namespace scull {
namespace {

// Far beyond any memory, and small enough that byte offsets never overflow.
constexpr int64_t kMaxElements = int64_t{1} << 56;

void CheckRank(int64_t rank) {
  SCULL_ENFORCE(rank >= 0 && rank <= DDim::kMaxRank, "a tensor has at most ", DDim::kMaxRank,
                " axes, not ", rank);
}

void CheckRange(const DDim& dims, int64_t begin, int64_t end) {
  SCULL_ENFORCE(0 <= begin && begin <= end && end <= dims.size(), "axes ", begin, " to ", end,
                " are out of range for rank ", dims.size());
}

}  // namespace

DDim::DDim(std::span<const int64_t> dims) : rank_(static_cast<int>(dims.size())) {
  CheckRank(std::ssize(dims));
  std::ranges::copy(dims, dims_);
}

DDim DDim::Filled(int64_t rank, int64_t value) {
  CheckRank(rank);
  DDim dims;
  dims.rank_ = static_cast<int>(rank);
  std::ranges::fill(dims, value);
  return dims;
}

int DDim::Axis(int64_t axis) const {
  SCULL_ENFORCE(axis >= -rank_ && axis < rank_, "axis ", axis, " is out of range for rank ", rank_);
  return static_cast<int>(axis < 0 ? axis + rank_ : axis);
}

void DDim::insert(int64_t axis, int64_t size) {
  CheckRange(*this, axis, rank_);
  CheckRank(rank_ + 1);
  std::copy_backward(begin() + axis, end(), end() + 1);
  dims_[axis] = size;
  ++rank_;
}

void DDim::erase(int64_t axis) {
  int64_t* erased = begin() + Axis(axis);
  std::copy(erased + 1, end(), erased);
  --rank_;
}

DDim DDim::Slice(int64_t begin, int64_t end) const {
  CheckRange(*this, begin, end);
  return DDim(std::span(dims_ + begin, dims_ + end));
}

int64_t DDim::Product(int64_t begin, int64_t end) const {
  CheckRange(*this, begin, end);
  // Zeros are left out of the bound, so that the strides of an empty tensor cannot overflow either.
  int64_t nonzero = 1;
  int64_t smallest = 1;
  for (int64_t axis = begin; axis < end; ++axis) {
    smallest = std::min(smallest, dims_[axis]);
    if (dims_[axis] <= 0) continue;
    if (!detail::MultiplyInRange(nonzero, dims_[axis]) || nonzero > kMaxElements) {
      Fail(StatusCode::kOutOfRange, "shape ", *this, " has too many elements");
    }
  }
  return smallest < 0 ? -1 : smallest * nonzero;
}

DDim DDim::Strides() const {
  DDim strides = Filled(rank_, 1);
  for (int axis = rank_ - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * dims_[axis];
  return strides;
}

std::string ToString(const DDim& dims) { return ToString(std::span(dims.begin(), dims.end())); }

}  // namespace scull
