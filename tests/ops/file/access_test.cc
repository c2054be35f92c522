// Permissions, atomic saves, read_file and decode_jpeg.

#include "framework/formats/npy.h"
#include "tests/ops/file/folders.h"

namespace scull::testing {
namespace {

namespace fs = std::filesystem;

TEST_CASE("a program from a file reads only beneath its folder") {
  const std::string op = GENERATE("load", "load_combine", "read_file");
  Folders f;
  for (const std::string& path :
       std::vector<std::string>{"sub/w", "sub/../sub/w", f.model + "/sub/w"}) {
    CHECK_NOTHROW(f.Run(op, path));
  }
  const std::vector<std::string> outside = {"../model2/w", f.other + "/w"};
  for (const std::string& path : outside) {
    CHECK_THROWS_WITH(f.Run(op, path),
                      Says("permission denied") && Says(path) && Says("--allow-read"));
  }
  CHECK_THROWS_WITH(f.Run(op, "../model2/absent"), Says("permission denied"));
  CHECK_THROWS_WITH(f.Run(op, std::string("sub/w\0x", 7)), Says("NUL"));

  f.permissions.readable.push_back(f.other + "/");
  for (const std::string& path : outside) CHECK_NOTHROW(f.Run(op, path));
  f.permissions = FilePermissions::None();
  CHECK_THROWS_WITH(f.Run(op, f.model + "/sub/w"), Says("may read no file"));
}

TEST_CASE("a program from a file writes only where it is allowed") {
  const std::string op = GENERATE("save", "save_combine");
  Folders f;
  CHECK_THROWS_WITH(f.Run(op, "new/w"), Says("may write no file") && Says("--allow-write"));
  CHECK_FALSE(fs::exists(AsPath(f.model + "/new")));

  f.permissions.writable = {f.model + "/new"};
  CHECK_THROWS_WITH(f.Run(op, "new"), Says("Is a directory"));
  f.Run(op, "new/deep/w");
  CHECK(Contents(f.model + "/new/deep/w") == f.record);
  CHECK_THROWS_WITH(f.Run(op, "new/../../model2/absent"), Says("permission denied"));
  CHECK_FALSE(fs::exists(AsPath(f.other + "/absent")));
}

TEST_CASE("a folder is not taken for a file") {
  const std::string op = GENERATE("load", "load_combine", "read_file", "save", "save_combine");
  Folders f;
  f.permissions.writable = {f.model};
  f.permissions.unrestricted = GENERATE(false, true);
  CHECK_THROWS_WITH(f.Run(op, "sub"), Says("'sub': Is a directory"));
}

TEST_CASE("a save keeps the old file unless it may replace it") {
  Folders f;
  const std::string path = Put(f.root / "w", "old");
  CHECK_THROWS_WITH(RunFileOp("save", {"x"}, {{"file_path", path}, {"overwrite", false}}, f.scope),
                    Says("already exists"));
  f.scope.Var("unset");
  CHECK_THROWS_WITH(RunFileOp("save_combine", {"x", "unset"}, {{"file_path", path}}, f.scope),
                    Says("'unset' has no value"));
  CHECK(Contents(path) == "old");

  RunFileOp("save", {"x"}, {{"file_path", path}}, f.scope);
  CHECK(Contents(path) == f.record);
}

TEST_CASE("read_file gives a file's bytes") {
  Folders f;
  f.Run("read_file", Put(f.model + "/图 片", std::string("a\0\xff", 3)));
  CheckIdentical(TensorIn(f.scope, "x"), MakeTensor<uint8_t>({3}, {'a', 0, 255}));
  f.Run("read_file", Put(f.model + "/empty", ""));
  CHECK(ToString(TensorIn(f.scope, "x")) == "uint8[0]");
  CHECK_THROWS_WITH(f.Run("read_file", "absent"), Says("'absent': No such file or directory"));
  CHECK_THROWS_WITH(f.Run("read_file", ""), Says("name is empty"));
}

DenseTensor Decode(const std::string& bytes, const char* mode = "unchanged") {
  Scope scope;
  TensorIn(scope, "x") =
      MakeTensor(DataType::kUInt8, {std::ssize(bytes)}, bytes.data(), bytes.size());
  OpRegistry::CreateOp("decode_jpeg", {{"X", {"x"}}}, {{"Out", {"y"}}}, {{"mode", mode}})
      ->Run(scope, CPUPlace());
  return TensorIn(scope, "y");
}

TEST_CASE("decode_jpeg gives Pillow's pixels, in planes") {
  for (const std::string name : {"colour", "progressive", "grey"}) {
    CheckIdentical(Decode(Contents(Fixture(name + ".jpg"))),
                   ReadNpy(Fixture(name + "_pixels.npy")));
  }
  const std::vector<uint8_t> grey = ToVector<uint8_t>(ReadNpy(Fixture("grey_pixels.npy")));
  std::vector<uint8_t> thrice;
  for (int i = 0; i < 3; ++i) thrice.insert(thrice.end(), grey.begin(), grey.end());
  CheckIdentical(Decode(Contents(Fixture("grey.jpg")), "rgb"), MakeTensor({3, 11, 19}, thrice));
  // The grey picture is the colour one's luma, compressed with the same table.
  const std::vector<uint8_t> luma =
      ToVector<uint8_t>(Decode(Contents(Fixture("colour.jpg")), "gray"));
  REQUIRE(luma.size() == grey.size());
  for (size_t i = 0; i < luma.size(); ++i) CHECK(std::abs(luma[i] - grey[i]) <= 2);
}

TEST_CASE("decode_jpeg refuses what it cannot decode whole") {
  std::string jpeg = Contents(Fixture("colour.jpg"));
  CHECK_THROWS_WITH(Decode(jpeg, "bgr"), Says("mode"));
  CHECK_THROWS_WITH(Decode(""), Says("empty"));
  CHECK_THROWS_WITH(Decode("\x89PNG"), Says("Not a JPEG file"));
  CHECK_THROWS_WITH(Decode(Contents(Fixture("cmyk.jpg"))), Says("4 components"));
  CHECK_THROWS_WITH(Decode(jpeg.substr(0, jpeg.size() - 30)), Says("Premature end"));
  jpeg.replace(jpeg.find("\xff\xc0") + 5, 4, "\xf0\1\xf0\1");
  CHECK_THROWS_WITH(Decode(jpeg), Says("claims 61441 x 61441 pixels"));
}

}  // namespace
}  // namespace scull::testing
