#pragma once

// What tests ask of the operating system. tests/linux/ and tests/windows/ each have a system.cc,
// and the tests that make sense only there.

#include <cstdint>
#include <string>
#include <vector>

namespace scull::testing {

// A null value removes the variable.
void SetEnvironment(const char* name, const char* value);

// Of this process.
int64_t ThreadCount();
double ProcessorSeconds();
int64_t BytesRead();
bool IsInMappedFile(const void* address);

std::vector<int> CoresOfThisThread();
void KeepThisThreadOn(int core);

}  // namespace scull::testing
