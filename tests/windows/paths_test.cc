// File permissions, for all the ways in which Windows lets one file be spelled.

#include "api/plugin.h"
#include "api/save.h"
#include "tests/ops/file/folders.h"

namespace scull::testing {
namespace {

namespace fs = std::filesystem;

std::string WithBackslashes(std::string path) {
  std::ranges::replace(path, '/', '\\');
  return path;
}

std::string Shouted(std::string path) {
  for (char& letter : path) letter = letter >= 'a' && letter <= 'z' ? letter - 32 : letter;
  return path;
}

std::string WithSmallDrive(std::string path) {
  path[0] |= 32;
  return path;
}

TEST_CASE("drive letters, separators and case change no permission") {
  const auto spell = GENERATE(&WithBackslashes, &Shouted, &WithSmallDrive);
  Folders f;
  REQUIRE(f.model[1] == ':');
  f.permissions.writable = {spell(f.model + "/sub")};
  CHECK_NOTHROW(f.Run("load", spell(f.model + "/sub/w")));
  CHECK_NOTHROW(f.Run("save", f.model + "/sub/new"));
  CHECK(Contents(f.model + "/sub/new") == f.record);
  for (const std::string& outside : {f.other + "/w", f.model + "/sub/../../model2/w"}) {
    CHECK_THROWS_WITH(f.Run("load", spell(outside)), Says("permission denied"));
    CHECK_THROWS_WITH(f.Run("save", spell(outside)), Says("permission denied"));
  }
}

TEST_CASE("a relative path may mix its separators, and still cannot climb out") {
  Folders f;
  CHECK_NOTHROW(f.Run("load", R"(SUB\../sub\W)"));
  CHECK_THROWS_WITH(f.Run("load", R"(sub\..\../model2\w)"), Says("permission denied"));
  CHECK_THROWS_WITH(f.Run("load", "Z:" + f.model.substr(2) + "/sub/w"), Says("permission denied"));
  CHECK_THROWS_WITH(f.Run("load", f.model.substr(0, 2) + "w"), Says("working directory"));
}

TEST_CASE("devices, streams and names that Windows would alter are refused") {
  const std::string op = GENERATE("load", "read_file", "save");
  Folders f;
  f.permissions.writable = {f.model};
  f.permissions.unrestricted = GENERATE(false, true);
  for (const char* device : {"NUL", "con", "sub/aux.txt", "COM1", "Lpt9 .w", "COM\u00b9", "CONOUT$",
                             "nul/w", R"(\\.\NUL)"}) {
    CHECK_THROWS_WITH(f.Run(op, device), Says("device"));
  }
  CHECK_THROWS_WITH(f.Run(op, "sub/w:hidden"), Says("stream"));
  CHECK_THROWS_WITH(f.Run(op, "sub/w."), Says("drops a dot or a space"));
  CHECK_THROWS_WITH(f.Run(op, "sub/.. /w"), Says("drops a dot or a space"));
  CHECK_THROWS_WITH(f.Run(op, "sub/w?"), Says("allows none of"));
  CHECK_THROWS_WITH(f.Run(op, "sub/\xc4\xa3\xd0\xcd"), Says("not UTF-8"));
  CHECK(std::distance(fs::recursive_directory_iterator(AsPath(f.model)), {}) == 2);
}

TEST_CASE("only the host may write a path with two backslashes in front") {
  Folders f;
  const std::string path = WithBackslashes("//?/" + f.model + "/sub/w");
  CHECK_THROWS_WITH(f.Run("load", path), Says("may not name a network share"));
  f.permissions.unrestricted = true;
  CHECK_NOTHROW(f.Run("load", path));
}

TEST_CASE("a path may be longer than 260 characters") {
  Folders f;
  f.permissions.unrestricted = true;  // Wine cannot say where so long a path has led
  const std::string path = std::string(150, 'a') + "/" + std::string(150, 'b');
  f.Run("save", path);
  TensorIn(f.scope, "x") = DenseTensor();
  f.Run("load", path);
  CheckIdentical(TensorIn(f.scope, "x"), Pattern(DataType::kInt8));
  fs::remove(AsPath(WithBackslashes("//?/" + f.model + "/" + path)));
}

TEST_CASE("a save that cannot replace a file leaves it whole, and nothing beside it") {
  Folders f;
  const std::string path = Put(f.other + "/w", "old");
  const std::ifstream in_use(AsPath(path));
  CHECK_THROWS_WITH(RunFileOp("save", {"x"}, {{"file_path", path}}, f.scope),
                    Says("a program has it open"));
  CHECK(Contents(path) == "old");
  CHECK(std::distance(fs::directory_iterator(AsPath(f.other)), {}) == 1);
}

TEST_CASE("a model whose program cannot be replaced keeps its weights too") {
  const TempFolder folder;
  Model model = LoadModel("examples/digits/model");
  SaveModel(model, folder / "m");
  const std::string weights = Contents(folder / "m.pdiparams");
  model.weights.begin()->second.data<float>()[0] += 1;
  const std::ifstream in_use(AsPath(folder / "m.pdmodel"));
  CHECK_THROWS_WITH(SaveModel(model, folder / "m"), Says("a program has it open"));
  CHECK(Contents(folder / "m.pdiparams") == weights);
}

TEST_CASE("weights whose names differ only in case cannot have a file each") {
  const TempFolder folder;
  Model model;
  model.weights["w\u00e4"] = model.weights["W\u00c4"] = Pattern(DataType::kFloat32);
  CHECK_THROWS_WITH(SaveModel(model, folder / "m", {WeightsLayout::kSeparate}),
                    Says("has that file name"));
}

TEST_CASE("folders and plug-ins are named in UTF-8 too") {
  const std::string in_gbk = "\xc4\xa3\xd0\xcd";
  Folders f;
  f.permissions.readable = {in_gbk};
  CHECK_THROWS_WITH(f.Run("load", "sub/w"), Says("not UTF-8"));
  f.permissions = {};
  f.permissions.base_folder = in_gbk;
  CHECK_THROWS_WITH(f.Run("save", "w"), Says("not UTF-8"));
  CHECK_THROWS_WITH(LoadPlugin(in_gbk + ".dll"), Says("not UTF-8"));
}

}  // namespace
}  // namespace scull::testing
