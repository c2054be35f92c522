#include "framework/formats/file_kind.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

namespace scull {
namespace {

using namespace std::string_view_literals;
using enum FileKind;

struct Signature {
  std::string_view bytes;
  FileKind kind;
  size_t offset = 0;
};

constexpr Signature kSignatures[] = {
    {"version https://git-lfs", kLfsPointer},
    {"\x1f\x8b", kArchive},
    {"PK\3\4", kArchive},
    {"PK\5\6", kArchive},
    {"\xfd"
     "7zXZ",
     kArchive},
    {"BZh", kArchive},
    {"7z\xbc\xaf", kArchive},
    {"Rar!", kArchive},
    {"\x28\xb5\x2f\xfd", kArchive},
    {"ustar\0"sv, kArchive, 257},
    {"ustar  \0"sv, kArchive, 257},
    {"\x80\2", kPickle},
    {"\x80\3", kPickle},
    {"\x80\4", kPickle},
    {"\x80\5", kPickle},
    {"\x93NUMPY", kNpy},
    {"\x89PNG", kImage},
    {"\xff\xd8\xff", kImage},
    {"\xff\xfe", kUtf16},
    {"\xfe\xff", kUtf16},
};

bool HasAt(std::string_view head, size_t offset, std::string_view bytes) {
  return head.size() >= offset && head.substr(offset).starts_with(bytes);
}

bool IsControl(char c) { return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c); }

FileKind KindOfText(std::string_view text) {
  text = WithoutByteOrderMark(text);
  const size_t start = text.find_first_not_of(" \t\r\n");
  if (start == text.npos) return kText;
  return text[start] == '{' ? kJson : text[start] == '<' ? kWebPage : kText;
}

FileKind KindOfHead(std::string_view head) {
  if (head.empty()) return kEmpty;
  // Before the signatures, which a header's length or a tensor's elements may happen to match.
  if (head.substr(0, 4).find_first_not_of('\0') == head.npos) return kRecords;
  if (HasAt(head, 4, "\0\0\0\0{"sv)) return kSafetensors;
  for (const Signature& signature : kSignatures) {
    if (HasAt(head, signature.offset, signature.bytes)) return signature.kind;
  }
  if (IsText(head)) return KindOfText(head);
  if (head[0] == '\n') return kProgramDesc;
  if (head.size() > 2 && head[0] == '\x08' && head[2] == '\x12') return kOnnx;
  if (head.size() > 2 && static_cast<uint8_t>(head[0]) < 8 && head[1] == 0) return kNaiveBuffer;
  const auto is_odd = [](char c) { return IsControl(c) || !absl::ascii_isascii(c); };
  return std::ranges::count_if(head, is_odd) < std::ssize(head) / 8 ? kSoiledText : kUnknown;
}

const char* Explain(FileKind kind) {
  switch (kind) {
    case kProgramDesc:
      return "is a Paddle program. Are the program and the weights swapped? Give the .pdmodel as "
             "the model and the .pdiparams as the weights";
    case kJson:
      return "is JSON, as a Paddle 3 program is. Are the program and the weights swapped? Give the "
             ".json as the model and the .pdiparams as the weights";
    case kText:
      return "is text, perhaps a program. Are the two swapped? Weights are a binary file, usually "
             "named .pdiparams";
    case kNaiveBuffer:
      return "is a Paddle-Lite .nb model, which holds its own weights. Give it alone, as the model";
    case kRecords:
    case kSafetensors:
      return "holds weights. Are the program and the weights swapped? Give the .pdmodel, .json or "
             "__model__ file, or its folder, as the model";
    case kEmpty:
      return "is empty (0 bytes). Download, copy or export it again";
    case kLfsPointer:
      return "is a Git LFS pointer that stands in for the real file. Run `git lfs pull` in its "
             "repository, or download the file itself";
    case kArchive:
      return "is an archive. Unpack it (with tar or unzip) and give the folder that comes out";
    case kPickle:
      return "is a Python pickle, as a training checkpoint (.pdparams) is. Export an inference "
             "model with paddle.jit.save or the project's export script, and use the program and "
             ".pdiparams that it writes";
    case kWebPage:
      return "is a web page (HTML or XML), perhaps from a failed download. Download the raw file";
    case kUtf16:
      return "is UTF-16 text. A text program must be saved as UTF-8";
    case kSoiledText:
      return "is text with control characters in it, such as NULs or colour codes. Remove them";
    case kOnnx:
      return "looks like an ONNX model. Use the Paddle model that it was made from";
    case kNpy:
      return "is a NumPy array (.npy). Give it as an input";
    case kImage:
      return "is an image. Give the model's own files";
    default:
      return "is in no format that Paddle writes. It may be encrypted or damaged: get a plain copy";
  }
}

}  // namespace

FileKind KindOf(const ByteSource& source) { return KindOfHead(source.ReadPrefix(512)); }

bool IsText(std::string_view bytes) { return std::ranges::none_of(bytes, IsControl); }

std::string_view WithoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string WithLineFeeds(std::string_view text) {
  return absl::StrReplaceAll({text.data(), text.size()}, {{"\r\n", "\n"}, {"\r", "\n"}});
}

FileKind EnforceRole(const ByteSource& source, FileRole role) {
  const FileKind kind = KindOf(source);
  const bool is_program = role == FileRole::kProgram;
  SCULL_ENFORCE(is_program ? kind <= kNaiveBuffer : kind == kRecords || kind == kSafetensors,
                source.name(), " should be ", is_program ? "a program" : "weights", " but ",
                Explain(kind));
  return kind;
}

}  // namespace scull
