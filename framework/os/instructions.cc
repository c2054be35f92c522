#include "framework/os/instructions.h"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace scull {

bool HasByteDotProducts(int vector_bits) {
#if defined(__x86_64__)
  unsigned a = 0, b = 0, c = 0, d = 0;
  if (vector_bits == 512) return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (c & bit_AVX512VNNI);
  return vector_bits == 256 && __get_cpuid_count(7, 1, &a, &b, &c, &d) && (a & bit_AVXVNNI);
#elif defined(__aarch64__)
  return vector_bits == 128 && (getauxval(AT_HWCAP) & HWCAP_ASIMDDP);
#else
  return false;
#endif
}

}  // namespace scull
