#pragma once

// What each file in targets/ defines. The build makes a seeded mutation test of it, and with
// SCULL_FUZZERS a libFuzzer program too. Both run in the source root.

#include <string>
#include <string_view>
#include <vector>

#include "framework/core/function_ref.h"
#include "framework/core/tensor.h"
#include "tests/ops/op_case.h"

namespace scull::fuzz {

// Returns if it accepts the bytes and throws scull::Error if not. Anything else is a finding, and
// so is an internal error: it means that a check is missing, or a shape rule is wrong.
void Consume(std::string_view bytes);

// Inputs to start from, of which Consume accepts most.
std::vector<std::string> Seeds();

// For targets: aborts unless a property, such as a round trip, holds.
void Require(bool holds, const char* property);
// Whether the action returns. It may throw any Error but an internal one.
bool Succeeds(FunctionRef<void()> action);
using testing::Identical;
// The contents of the files beneath a folder whose names end so, in order of path.
std::vector<std::string> ReadFiles(const std::string& folder, std::string_view ending);

}  // namespace scull::fuzz
