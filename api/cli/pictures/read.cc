// Decoding is left to a program beside this one, so only those who give a picture wait for an image
// library to load:
//
//   scull-read-picture MOST_PIXELS <FILE
//
// It writes the height and the width as two int64, and then the RGB bytes. If it fails, its last
// line on standard error says why.

#include "api/cli/pictures/read.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "framework/os/command/process.h"
#include "framework/os/path.h"

namespace scull::cli {
namespace {

std::string LastLine(const FileHandle& file) {
  const uint64_t size = file.status().size;
  std::string tail(std::min<uint64_t>(size, 1000), '\0');
  file.Read(size - tail.size(), tail.data(), tail.size());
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
  const FileHandle in = OpenForReading(path, {});
  const FileHandle out = FileInMemory();
  const FileHandle said = FileInMemory();
  const std::string reader = AsText(OwnProgramPath().replace_filename("scull-read-picture"));
  SCULL_ENFORCE(RunProgram({reader, StrCat(kMostPixels)}, in, out, said), LastLine(said));
  const auto read = [&](void* target, uint64_t count, uint64_t offset) {
    SCULL_ENFORCE(out.Read(offset, target, count) == count, "the decoder gave too little");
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
