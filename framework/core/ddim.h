#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "framework/core/export.h"

namespace scull {

// A shape, or any other list with one number per axis. It is a plain value, so a device functor
// can capture it. Rank 0 is a scalar, and -1 is a size that is not known yet.
class SCULL_API DDim {
 public:
  static constexpr int kMaxRank = 9;

  constexpr DDim() = default;
  DDim(std::initializer_list<int64_t> dims) : DDim(std::span(dims.begin(), dims.size())) {}
  explicit DDim(std::span<const int64_t> dims);
  static DDim Filled(int64_t rank, int64_t value);

  constexpr int size() const { return rank_; }
  constexpr bool empty() const { return rank_ == 0; }
  constexpr const int64_t* data() const { return dims_; }
  constexpr const int64_t* begin() const { return dims_; }
  constexpr const int64_t* end() const { return dims_ + rank_; }
  constexpr int64_t* begin() { return dims_; }
  constexpr int64_t* end() { return dims_ + rank_; }

  // Unchecked, for loops over size().
  constexpr int64_t operator[](int64_t axis) const { return dims_[axis]; }
  constexpr int64_t& operator[](int64_t axis) { return dims_[axis]; }

  // Checks an axis that may count from the end, and returns it counted from the start.
  int Axis(int64_t axis) const;
  int64_t at(int64_t axis) const { return dims_[Axis(axis)]; }

  void push_back(int64_t size) { insert(rank_, size); }
  void insert(int64_t axis, int64_t size);
  void erase(int64_t axis);
  DDim Slice(int64_t begin, int64_t end) const;

  // The number of elements in axes [begin, end), or -1 if a size is unknown. Throws on overflow.
  int64_t Product(int64_t begin, int64_t end) const;
  int64_t Product() const { return Product(0, rank_); }
  DDim Strides() const;  // row-major, in elements

  friend constexpr bool operator==(const DDim& a, const DDim& b) {
    if (a.rank_ != b.rank_) return false;
    for (int axis = 0; axis < a.rank_; ++axis) {
      if (a.dims_[axis] != b.dims_[axis]) return false;
    }
    return true;
  }

 private:
  int rank_ = 0;
  int64_t dims_[kMaxRank] = {};
};

inline DDim make_ddim(std::initializer_list<int64_t> dims) { return dims; }
inline DDim make_ddim(const std::vector<int64_t>& dims) { return DDim(dims); }
inline std::vector<int64_t> vectorize(const DDim& dims) { return {dims.begin(), dims.end()}; }
inline int64_t product(const DDim& dims) { return dims.Product(); }
SCULL_API std::string ToString(const DDim& dims);

}  // namespace scull
