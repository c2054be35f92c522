#pragma once

#include "framework/formats/byte_source.h"
#include "framework/formats/program_proto.h"

namespace scull {

// ParseProgramDesc for the binary form, which need not be in memory all at once.
Program ParseBinaryProgramDesc(const ByteSource& source, DebugAttrs debug_attrs);

}  // namespace scull
