// ProgramDesc, in protobuf's binary and text forms.

#include "framework/formats/program_proto.h"
#include "tests/fuzz/programs.h"

namespace scull::fuzz {

void Consume(std::string_view bytes) { OpenAndVerify(bytes); }

std::vector<std::string> Seeds() {
  std::vector<std::string> seeds;
  std::string last;
  for (const testing::OpCase& one : OpCases()) {
    if (one.program.starts_with('{') || one.name == last) continue;
    last = one.name;
    for (const ProtoForm form : {ProtoForm::kBinary, ProtoForm::kText}) {
      seeds.push_back(SerializeProgramDesc(one.ToModel().program, form));
    }
  }
  return seeds;
}

}  // namespace scull::fuzz
