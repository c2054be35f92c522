#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "framework/core/text.h"

namespace scull {

// Numbered as Abseil's and gRPC's status codes are.
enum class StatusCode {
  kCancelled = 1,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kAlreadyExists = 6,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kOutOfRange = 11,
  kUnimplemented = 12,
  kInternal = 13,
  kUnavailable = 14,
  kDataLoss = 15,
};

// The only exception that Scull lets out.
class SCULL_API Error : public std::runtime_error {
 public:
  Error(StatusCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  StatusCode code() const { return code_; }

 private:
  StatusCode code_;
};

namespace detail {

[[noreturn]] SCULL_COLD SCULL_API void Throw(StatusCode code,
                                             std::initializer_list<TextPiece> pieces);

// Two values that compare as these should, even if one is a size and the other a signed count.
template <typename A, typename B>
constexpr auto Comparable(const A& a, const B& b) {
  if constexpr (std::is_integral_v<A> && std::is_integral_v<B> &&
                std::is_signed_v<A> != std::is_signed_v<B>) {
    return std::pair<int, int>(std::cmp_greater(+a, +b), std::cmp_less(+a, +b));
  } else {
    return std::pair<const A&, const B&>(a, b);
  }
}

}  // namespace detail

template <typename... Args>
[[noreturn]] void Fail(StatusCode code, const Args&... message) {
  detail::Throw(code, {message...});
}

// For a catch block: throws what was caught as an Error whose message starts with `context`.
[[noreturn]] SCULL_API void RethrowWithContext(std::string_view context);

}  // namespace scull

// Throws Error(kInvalidArgument) unless the condition holds. The message is given as to StrCat.
#define SCULL_ENFORCE(condition, ...)                                               \
  do {                                                                              \
    if (!(condition)) [[unlikely]] {                                                \
      ::scull::detail::Throw(::scull::StatusCode::kInvalidArgument, {__VA_ARGS__}); \
    }                                                                               \
  } while (false)

#define SCULL_ENFORCE_COMPARISON(a, op, b, wording, ...)                                      \
  do {                                                                                        \
    const auto scull_actual = (a);                                                            \
    const auto scull_bound = (b);                                                             \
    const auto scull_pair = ::scull::detail::Comparable(scull_actual, scull_bound);           \
    SCULL_ENFORCE(scull_pair.first op scull_pair.second, __VA_ARGS__, ": got ", scull_actual, \
                  ", expected " wording, scull_bound);                                        \
  } while (false)

// SCULL_ENFORCE_EQ(x.rank(), 4, "rank of X") says "rank of X: got 3, expected 4".
#define SCULL_ENFORCE_EQ(a, b, ...) SCULL_ENFORCE_COMPARISON(a, ==, b, "", __VA_ARGS__)
#define SCULL_ENFORCE_NE(a, b, ...) SCULL_ENFORCE_COMPARISON(a, !=, b, "other than ", __VA_ARGS__)
#define SCULL_ENFORCE_LT(a, b, ...) SCULL_ENFORCE_COMPARISON(a, <, b, "less than ", __VA_ARGS__)
#define SCULL_ENFORCE_LE(a, b, ...) SCULL_ENFORCE_COMPARISON(a, <=, b, "at most ", __VA_ARGS__)
#define SCULL_ENFORCE_GT(a, b, ...) SCULL_ENFORCE_COMPARISON(a, >, b, "more than ", __VA_ARGS__)
#define SCULL_ENFORCE_GE(a, b, ...) SCULL_ENFORCE_COMPARISON(a, >=, b, "at least ", __VA_ARGS__)
