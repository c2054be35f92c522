#pragma once

// Telling what a file is from its first bytes, so that a wrong one gets a message that helps.

#include <string>
#include <string_view>

#include "framework/formats/byte_source.h"

namespace scull {

enum class FileKind {
  // Programs.
  kProgramDesc,
  kText,  // perhaps a ProgramDesc
  kJson,  // perhaps PIR
  kNaiveBuffer,
  // Weights.
  kRecords,
  kSafetensors,
  // What people pass by mistake.
  kEmpty,
  kLfsPointer,
  kArchive,
  kPickle,
  kWebPage,
  kUtf16,
  kSoiledText,
  kOnnx,
  kNpy,
  kImage,
  kUnknown,
};

SCULL_API FileKind KindOf(const ByteSource& source);

// Text has no control characters but white space.
SCULL_API bool IsText(std::string_view bytes);
SCULL_API std::string_view WithoutByteOrderMark(std::string_view text);
// For parsers to which a lone CR does not end a line.
SCULL_API std::string WithLineFeeds(std::string_view text);

// Ends the message about a file of the right kind that is cut short or damaged.
inline constexpr const char* kGetItAgain = ". Download or export the file again";

enum class FileRole { kProgram, kWeights };

// Gives the kind, or throws what the file really is, and what to do, if it cannot play that role.
SCULL_API FileKind EnforceRole(const ByteSource& source, FileRole role);

}  // namespace scull
