#pragma once

// Paddle's ProgramDesc and OpDesc messages, in protobuf's binary and text forms.

#include <string>
#include <string_view>

#include "framework/program/program.h"

namespace scull {

enum class ProtoForm { kBinary, kText };

// Python tracebacks and training roles make up most of a file's bytes and mean nothing to a run.
enum class DebugAttrs { kKeep, kDrop };

// The form is told by content. The program may touch no file until it is granted some.
SCULL_API Program ParseProgramDesc(std::string_view bytes,
                                   DebugAttrs debug_attrs = DebugAttrs::kKeep);
SCULL_API OpDesc ParseOpDesc(std::string_view bytes);

SCULL_API std::string SerializeProgramDesc(const Program& program,
                                           ProtoForm form = ProtoForm::kBinary);
SCULL_API std::string SerializeOpDesc(const OpDesc& op, ProtoForm form = ProtoForm::kBinary);

}  // namespace scull
