#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "framework/core/export.h"

namespace scull {

SCULL_API std::string ToString(std::span<const int64_t> values);

namespace detail {

SCULL_API std::string RealToString(double value);

// A reference to anything printable. It keeps formatting code out of every caller's body.
class SCULL_API TextPiece {
 public:
  template <typename T>
  TextPiece(const T& value) : value_(&value), append_(&Append<T>) {}
  TextPiece(const char* text) : value_(text), append_(&AppendLiteral) {}

  void AppendTo(std::string& text) const { append_(text, value_); }

 private:
  static void AppendLiteral(std::string& text, const void* literal);

  template <typename T>
  static void Append(std::string& text, const void* erased) {
    const T& value = *static_cast<const T*>(erased);
    if constexpr (std::is_convertible_v<T, std::string_view> || std::is_same_v<T, char>) {
      text += value;
    } else if constexpr (std::is_integral_v<T>) {
      text += std::to_string(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      text += RealToString(value);
    } else {
      text += ToString(value);
    }
  }

  const void* value_;
  void (*append_)(std::string&, const void*);
};

SCULL_API std::string Concatenate(std::initializer_list<TextPiece> pieces);

}  // namespace detail

// Joins strings, numbers and anything that has a `ToString` overload.
template <typename... Args>
std::string StrCat(const Args&... args) {
  return detail::Concatenate({args...});
}

}  // namespace scull
