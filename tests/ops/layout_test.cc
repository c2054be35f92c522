// An op's declaration, kernel, generator and cases all have the same family and file name, so that
// a reader who has found one knows where the others are.

#include <filesystem>
#include <map>
#include <regex>
#include <set>

#include "framework/registry/op_table.h"
#include "tests/ops/op_case.h"
#include "tests/testing.h"

namespace scull::testing {
namespace {

// FAMILY/NAME from a path that ends in LAYER/FAMILY/NAME.cc, or else the whole path.
std::string FamilyAndName(const std::string& path, const std::regex& layer) {
  std::smatch match;
  return std::regex_match(path, match, layer) ? match.str(1) : path;
}

// Where each built-in op is declared. Older names of an op are left out.
std::map<std::string, std::string> Declarations() {
  const std::regex layer(R"((?:.*/)?ops/(?:import/)?(\w+/\w+)\.cc)");
  std::map<std::string, std::string> files;
  for (const std::string& type : OpRegistry::Types()) {
    const OpInfo& op = GetOpInfo(type);
    if (op.schema.type == type) files[type] = FamilyAndName(op.at.file, layer);
  }
  REQUIRE(files.at("conv2d") == "nn/conv");
  return files;
}

TEST_CASE("a CPU kernel is in the file named like its op's declaration") {
  const std::regex layer(R"((?:.*/)?kernels/(?:cpu|common)/(\w+/\w+)\.cc)");
  std::set<std::string> strays;
  for (const auto& [type, declared] : Declarations()) {
    for (const KernelEntry& kernel : KernelsOf(type)) {
      if (!kernel.place_kind.empty() && kernel.place_kind != "cpu") continue;
      const std::string computed = FamilyAndName(kernel.at.file, layer);
      if (computed == declared) continue;
      strays.insert(StrCat(type, " is declared in ", declared, " but computed in ", computed));
    }
  }
  for (const std::string& stray : strays) FAIL_CHECK(stray);
}

TEST_CASE("an op has cases and a generator named like its declaration") {
  const std::string fixtures = "tests/fixtures/ops";
  std::map<std::string, std::set<std::string>> folders;  // that hold cases of each op
  for (const OpCase& test : ReadOpCases(fixtures)) {
    const std::string folder =
        AsText(AsPath(test.where).parent_path().lexically_relative(fixtures));
    INFO(test.where << " is named " << test.name);
    REQUIRE(test.name.starts_with(folder + "/"));
    REQUIRE(std::filesystem::exists("tests/paddle/cases/" + folder + ".py"));
    if (test.error) continue;
    for (const std::string& type : test.OpTypes()) {
      if (OpRegistry::Has(type)) folders[OpRegistry::Schema(type).type].insert(folder);
    }
  }
  for (const auto& [type, declared] : Declarations()) {
    // Every case feeds and fetches. cases_test.cc answers for the ops that have no case at all.
    if (declared == "file/feed_fetch" || !folders.contains(type)) continue;
    if (folders[type].contains(declared)) continue;
    FAIL_CHECK(type << " has cases in " << *folders[type].begin() << ", but none in " << declared);
  }
}

}  // namespace
}  // namespace scull::testing
