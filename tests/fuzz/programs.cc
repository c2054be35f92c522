#include "tests/fuzz/programs.h"

#include "api/model_io.h"
#include "framework/program/verifier.h"
#include "ops/import/lowerings.h"

namespace scull::fuzz {

const std::vector<testing::OpCase>& OpCases() {
  static const auto cases = [] {
    std::vector<testing::OpCase> all = testing::ReadOpCases("tests/fixtures/ops");
    std::erase_if(all, [](const testing::OpCase& one) { return one.error.has_value(); });
    return all;
  }();
  return cases;
}

void OpenAndVerify(std::string_view bytes) {
  ModelSource source = OpenModelInMemory(bytes, DenseTensor(), {.debug_attrs = DebugAttrs::kKeep});
  Succeeds([&] { source.load_weights(CPUPlace()); });  // only some formats hold their own
  const std::string written = SerializeProgramDesc(source.program);
  if (source.format.starts_with("Paddle protobuf")) {
    try {
      Require(SerializeProgramDesc(ParseProgramDesc(written)) == written,
              "a round trip changes nothing");
    } catch (const Error& error) {
      Require(false, error.what());
    }
  }
  Verify(source.program);
  LowerToSingleAssignment(source.program);
}

}  // namespace scull::fuzz
