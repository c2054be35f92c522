// Decoding is left to a program beside this one, so only those who give a picture wait for an image
// library to load:
//
//   scull-read-picture MOST_PIXELS <FILE
//
// It writes the height and the width as two int64, and then the RGB bytes. If it fails, its last
// line on standard error says why.

#include "api/cli/pictures/read.h"

#include <absl/strings/str_split.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>

namespace scull::cli {
namespace {

// Returns its status, as from `waitpid`. `streams` become its standard input, output and error.
int RunReader(const std::array<int, 3>& streams) {
  std::string reader =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("scull-read-picture");
  std::string limit = StrCat(kMostPixels);
  char* const arguments[] = {reader.data(), limit.data(), nullptr};
  std::signal(SIGCHLD, SIG_DFL);  // if the caller ignored it, there would be no status to wait for
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  pid_t child = 0;
  const int error = posix_spawn(&child, reader.c_str(), &actions, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) FailOnFile("start", reader, error);
  int status = 0;
  if (waitpid(child, &status, 0) < 0) FailOnFile("wait for", reader, errno);
  return status;
}

// Unlike a pipe, it takes any amount without a reader.
FileDescriptor FileInMemory() {
  FileDescriptor file(memfd_create("picture", MFD_CLOEXEC));
  if (file.get() < 0) FailOnFile("make", "a file in memory", errno);
  return file;
}

std::string LastLine(const FileDescriptor& file) {
  std::string tail(1000, '\0');
  const off_t start = std::max<off_t>(lseek(file.get(), 0, SEEK_END) - std::ssize(tail), 0);
  tail.resize(std::max<ssize_t>(pread(file.get(), tail.data(), tail.size(), start), 0));
  const std::vector<std::string> lines = absl::StrSplit(tail, '\n', absl::SkipWhitespace());
  return lines.empty() ? "the decoder stopped" : lines.back();
}

}  // namespace

bool IsPicture(const ByteSource& file) {
  using namespace std::string_view_literals;
  const std::string head = file.ReadPrefix(18);
  const auto starts = [&](std::string_view signature) { return head.starts_with(signature); };
  constexpr std::array kSignatures = {"\xff\xd8\xff"sv, "\x89PNG"sv, "GIF8"sv, "II*\0"sv,
                                      "MM\0*"sv,        "II+\0"sv,   "MM\0+"sv};
  return std::ranges::any_of(kSignatures, starts) || (starts("RIFF") && head.find("WEBP") == 8) ||
         (starts("BM") && head.ends_with("\0\0\0"sv));
}

Image ReadPicture(const std::string& path) try {
  const FileDescriptor in = OpenForReading(path, {});
  const FileDescriptor out = FileInMemory();
  const FileDescriptor said = FileInMemory();
  SCULL_ENFORCE(RunReader({in.get(), out.get(), said.get()}) == 0, LastLine(said));
  const auto read = [&](void* target, int64_t count, off_t offset) {
    SCULL_ENFORCE(pread(out.get(), target, count, offset) == count, "the decoder gave too little");
  };
  Size size;
  read(&size, sizeof size, 0);
  Image image(size, 3, DataType::kUInt8);
  read(image.bytes(), size.height * size.width * 3, sizeof size);
  return image;
} catch (...) {
  RethrowWithContext(StrCat("cannot read the picture '", path, "': "));
}

}  // namespace scull::cli
