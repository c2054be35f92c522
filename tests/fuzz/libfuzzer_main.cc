#include "framework/core/log.h"
#include "tests/fuzz/target.h"

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  scull::SetWarningHandler([](std::string_view) {});
  scull::fuzz::Seeds();  // so that what a target reads once is not timed as its first input
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  scull::fuzz::Succeeds([&] { scull::fuzz::Consume({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
