#include <windows.h>

#include "tests/testing.h"

namespace scull::testing {
namespace {

// A fault shows as a wait without end: in FreeLibrary, or at exit.
TEST_CASE("a library whose global predictor has workers can be unloaded, or left until exit") {
  const bool unloads = GENERATE(true, true, false);
  const HMODULE wrapper = LoadLibraryW(L"wrapper.dll");
  REQUIRE(wrapper);
  const auto read = reinterpret_cast<int (*)(int)>(
      reinterpret_cast<void*>(GetProcAddress(wrapper, "ReadBlankDigits")));
  CHECK(read(500) == 500);
  CHECK(ThreadCount() >= 3);
  Sleep(50);  // the workers fall asleep too
  if (unloads) CHECK((FreeLibrary(wrapper) && !GetModuleHandleW(L"wrapper.dll")));
}

}  // namespace
}  // namespace scull::testing
