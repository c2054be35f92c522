#pragma once

#include "tests/formats/file_testing.h"

namespace scull::testing {

// A model's folder, and beside it one whose name starts the same.
struct Folders {
  Folders() {
    for (const std::string& folder : {model + "/sub", other})
      std::filesystem::create_directories(AsPath(folder));
    for (const std::string& path : {model + "/sub/w", other + "/w"}) Put(path, record);
    TensorIn(scope, "x") = Pattern(DataType::kInt8);
  }
  void Run(const std::string& op, const std::string& path) {
    RunFileOp(op, {"x"}, {{op == "read_file" ? "filename" : "file_path", path}}, scope, CPUPlace(),
              permissions);
  }

  TempFolder root;
  std::string model = root / "model";
  std::string other = root / "model2";
  std::string record = Contents(Fixture("int8.record"));
  FilePermissions permissions = FilePermissions::ReadBeneath(model);
  Scope scope;
};

}  // namespace scull::testing
