// Links, pipes, modes and full disks.

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "api/scull.h"
#include "tests/ops/file/folders.h"

namespace scull::testing {
namespace {

namespace fs = std::filesystem;

TEST_CASE("no link leads a program's reads out of its folder") {
  const std::string op = GENERATE("load", "load_combine", "read_file");
  Folders f;
  fs::create_symlink(f.other + "/w", f.model + "/link_out");
  fs::create_symlink(f.other, f.model + "/folder_out");
  fs::create_symlink("sub/w", f.model + "/link_in");
  CHECK_NOTHROW(f.Run(op, "link_in"));
  const std::vector<std::string> outside = {"link_out", "folder_out/w", "folder_out/../model2/w"};
  for (const std::string& path : outside) {
    CHECK_THROWS_WITH(f.Run(op, path),
                      Says("permission denied") && Says(path) && Says("--allow-read"));
  }
  CHECK_THROWS_AS(f.Run(op, "absent/../link_out"), Error);
  CHECK_THROWS_AS(f.Run(op, "absent/../folder_out/w"), Error);
  CHECK_THROWS_AS(OpenFileStream("link_out", f.permissions), Error);

  f.permissions.readable.push_back(f.model + "/folder_out/");
  for (const std::string& path : outside) CHECK_NOTHROW(f.Run(op, path));
}

TEST_CASE("no link leads a program's writes out of the folder that it was given") {
  const std::string op = GENERATE("save", "save_combine");
  Folders f;
  f.permissions.writable = {f.model + "/sub"};
  fs::create_symlink(f.other, f.model + "/sub/folder_out");
  fs::create_symlink(f.other + "/absent", f.model + "/sub/dangling");
  for (const char* path : {"sub/folder_out/absent", "sub/dangling", "sub/a/../folder_out/absent"}) {
    CHECK_THROWS_AS(f.Run(op, path), Error);
    CHECK_FALSE(fs::exists(f.other + "/absent"));
  }
}

TEST_CASE("a model's own files may be links to anywhere") {
  const TempFolder folder;
  for (const std::string name : {"inference.pdmodel", "inference.pdiparams"}) {
    fs::create_symlink(fs::absolute("examples/digits/model/" + name), folder / name);
  }
  CHECK(LoadModel(folder.path()).program.file_permissions.readable == std::vector{folder.path()});
}

TEST_CASE("a pipe is an error, never a wait") {
  const std::string op = GENERATE("load", "load_combine", "read_file", "save", "save_combine");
  Folders f;
  f.permissions.writable = {f.model};
  f.permissions.unrestricted = GENERATE(false, true);
  REQUIRE(mkfifo((f.model + "/pipe").c_str(), 0600) == 0);
  CHECK_THROWS_WITH(f.Run(op, "pipe"), Says("not a regular file"));
}

TEST_CASE("a save follows a link, and keeps the file's mode") {
  Folders f;
  const std::string path = Put(f.root / "w", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(path, f.root / "link");
  RunFileOp("save", {"x"}, {{"file_path", f.root / "link"}}, f.scope);
  CHECK(Contents(path) == f.record);
  CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("tensors that are mapped from a file can be saved over it") {
  Folders f;
  const std::string path = f.root / "w";
  for (int turn = 0; turn < 2; ++turn) {
    RunFileOp("save_combine", {"x"}, {{"file_path", path}, {"format", "safetensors"}}, f.scope);
    RunFileOp("load_combine", {"x"}, {{"file_path", path}, {"map", true}}, f.scope);
    CHECK(IsInMappedFile(TensorIn(f.scope, "x").raw_data()));
    CheckIdentical(TensorIn(f.scope, "x"), Pattern(DataType::kInt8));
  }
}

// A limit on file size makes a write fail as a full disk does, or kills the writer at that byte.
TEST_CASE("a save that fails or is killed leaves the old file whole") {
  const bool is_killed = GENERATE(false, true);
  const rlim_t room = GENERATE(0, 10, 100'000, 400'000);
  const TempFolder folder;
  const std::string path = Put(folder / "w", "old");
  Scope scope;
  TensorIn(scope, "x") = Pattern(DataType::kFloat32, {100'000});
  const pid_t child = fork();
  if (child == 0) {
    signal(SIGXFSZ, is_killed ? +[](int) { raise(SIGKILL); } : SIG_IGN);
    const rlimit limit{room, room};
    setrlimit(RLIMIT_FSIZE, &limit);
    try {
      RunFileOp("save", {"x"}, {{"file_path", path}}, scope);
    } catch (const Error& error) {
      _exit(static_cast<int>(error.code()));
    }
    _exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(Contents(path) == "old");
  CHECK(WIFSIGNALED(status) == is_killed);
  if (is_killed) return;
  CHECK(WEXITSTATUS(status) == static_cast<int>(StatusCode::kResourceExhausted));
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

}  // namespace
}  // namespace scull::testing
