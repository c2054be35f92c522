#pragma once

#include <array>
#include <string>
#include <string_view>

#include "framework/core/error.h"

namespace scull {

// Where data lives and kernels run: a kind of device, such as "cpu" or "cuda", and which one.
class SCULL_API Place {
 public:
  constexpr Place() : Place("cpu") {}
  constexpr explicit Place(std::string_view kind, int index = 0) : index_(index) {
    if (kind.size() >= kind_.size()) Fail(StatusCode::kNotFound, "unknown device '", kind, "'");
    for (size_t i = 0; i < kind.size(); ++i) kind_[i] = kind[i];
  }
  static Place Parse(std::string_view text);  // "cpu", "cuda" or "cuda:1"

  constexpr std::string_view kind() const { return kind_.data(); }
  constexpr int index() const { return index_; }
  bool is_cpu() const { return *this == Place(); }

  friend bool operator==(const Place& a, const Place& b) {
    return __builtin_memcmp(&a, &b, sizeof(Place)) == 0;
  }

 private:
  std::array<char, 12> kind_ = {};
  int index_;
};

struct CPUPlace : Place {};

struct CUDAPlace : Place {
  constexpr explicit CUDAPlace(int index = 0) : Place("cuda", index) {}
};

SCULL_API std::string ToString(const Place& place);

}  // namespace scull
