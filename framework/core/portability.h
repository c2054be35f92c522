#pragma once

// Everything that compilers spell differently. None of it is for users. Paddle-Lite's headers reach
// this one, so it keeps to C++11.

#include <cstdint>

// Windows needs no mark to import a function, so one set of headers serves both linkages.
#if !defined(_WIN32)
#define SCULL_EXPORTED __attribute__((visibility("default")))
#elif defined(SCULL_BUILDING_LIBRARY)
#define SCULL_EXPORTED __declspec(dllexport)
#else
#define SCULL_EXPORTED
#endif

#if defined(__GNUC__) || defined(__clang__)
#define SCULL_HAS_GNU_ASSEMBLY 1
#define SCULL_NOINLINE [[gnu::noinline]]
#define SCULL_COLD [[gnu::cold]]
#define SCULL_ALWAYS_INLINE_LAMBDA __attribute__((always_inline))
#define SCULL_ABI_TAG(tag) [[gnu::abi_tag(tag)]]
// Defines a function that runs before the static initialisers of ordinary code.
#define SCULL_BEFORE_STATICS(name) [[gnu::constructor(101)]] void name()
// An array of vectors stays in registers only if every loop over it is unrolled.
#define SCULL_UNROLL _Pragma("GCC unroll 36")
#define SCULL_PREFETCH(address) __builtin_prefetch(address)
#define SCULL_PREFETCH_TO_SECOND_LEVEL(address) __builtin_prefetch(address, 0, 2)
// After these, the optimiser knows nothing of the variable's value.
#define SCULL_HIDE_IN_REGISTER(variable) asm volatile("" : "+r"(variable))
#define SCULL_HIDE_IN_MEMORY(variable) asm volatile("" : "+m"(variable))
#else
#define SCULL_HAS_GNU_ASSEMBLY 0
#define SCULL_NOINLINE __declspec(noinline)
#define SCULL_COLD
#define SCULL_ALWAYS_INLINE_LAMBDA
#define SCULL_ABI_TAG(tag)
#define SCULL_BEFORE_STATICS(name)                  \
  __pragma(init_seg(lib)) void name();              \
  const bool scull_has_run_##name = (name(), true); \
  void name()
#define SCULL_UNROLL
#define SCULL_PREFETCH(address) static_cast<void>(address)
#define SCULL_PREFETCH_TO_SECOND_LEVEL(address) static_cast<void>(address)
#define SCULL_HIDE_IN_REGISTER(variable) static_cast<void>(variable)
#define SCULL_HIDE_IN_MEMORY(variable) static_cast<void>(variable)
#endif

// For a constant that must stay in the file although nothing refers to it.
#if defined(__ELF__)
#define SCULL_KEPT [[gnu::used, gnu::retain]]
#elif defined(__GNUC__) || defined(__clang__)
#define SCULL_KEPT [[gnu::used]]
#else
#define SCULL_KEPT
#endif

// MSVC's __cplusplus says 1998 unless it is given a flag.
#if defined(_MSVC_LANG)
#define SCULL_CXX_STANDARD _MSVC_LANG
#else
#define SCULL_CXX_STANDARD __cplusplus
#endif

#if defined(_LIBCPP_VERSION)
#define SCULL_CXX_ABI "libc++"
#elif defined(_MSC_VER) && defined(_DEBUG)
#define SCULL_CXX_ABI "Microsoft's C++ library in debug mode"
#elif defined(_MSC_VER)
#define SCULL_CXX_ABI "Microsoft's C++ library"
#elif defined(_GLIBCXX_DEBUG)
#define SCULL_CXX_ABI "libstdc++ in debug mode"
#elif _GLIBCXX_USE_CXX11_ABI
#define SCULL_CXX_ABI "libstdc++"
#else
#define SCULL_CXX_ABI "libstdc++ with its old strings"
#endif

namespace scull {
namespace detail {

// Multiplies one positive number by another. Returns false if the product is too large.
inline bool MultiplyInRange(int64_t& product, int64_t factor) {
#if defined(__GNUC__) || defined(__clang__)
  return !__builtin_mul_overflow(product, factor, &product);
#else
  if (product > INT64_MAX / factor) return false;
  product *= factor;
  return true;
#endif
}

}  // namespace detail
}  // namespace scull
