#include "framework/os/instructions.h"

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif
#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace scull {
namespace {

#if defined(__x86_64__) || defined(_M_X64)
constexpr uint64_t kFlushBits = 0x8040;  // for results, and for operands
uint64_t FloatMode() { return _mm_getcsr(); }
void SetFloatMode(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
constexpr uint64_t kFlushBits = 1 << 24;
uint64_t FloatMode() {
  uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void SetFloatMode(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
constexpr uint64_t kFlushBits = 0;
uint64_t FloatMode() { return 0; }
void SetFloatMode(uint64_t) {}
#endif

}  // namespace

FlushingSubnormals::FlushingSubnormals() : earlier_mode_(FloatMode()) {
  SetFloatMode(earlier_mode_ | kFlushBits);
}

FlushingSubnormals::~FlushingSubnormals() { SetFloatMode(earlier_mode_); }

bool HasByteDotProducts(int vector_bits) {
#if defined(__x86_64__)
  unsigned a = 0, b = 0, c = 0, d = 0;
  if (vector_bits == 512) return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (c & bit_AVX512VNNI);
  return vector_bits == 256 && __get_cpuid_count(7, 1, &a, &b, &c, &d) && (a & bit_AVXVNNI);
#elif defined(__aarch64__) && defined(__linux__)
  return vector_bits == 128 && (getauxval(AT_HWCAP) & HWCAP_ASIMDDP);
#else
  return false;
#endif
}

}  // namespace scull
