#pragma once

// Paddle's tensor records on standard streams. A read that fails leaves its target as it was.

#include <cstdint>
#include <iosfwd>
#include <vector>

#include "framework/core/device_context.h"

namespace scull {

// The tensor may be on any place.
SCULL_API void SerializeToStream(std::ostream& stream, const DenseTensor& tensor);
SCULL_API void SerializeToStream(std::ostream& stream, const SelectedRows& table);

// These read onto the CPU, and leave the stream at the end of the record.
SCULL_API void DeserializeFromStream(std::istream& stream, DenseTensor* tensor);
SCULL_API void DeserializeFromStream(std::istream& stream, SelectedRows* table);

// As Paddle spells them: these read onto the context's place.
SCULL_API void SerializeToStream(std::ostream& stream, const DenseTensor& tensor,
                                 const DeviceContext&);
SCULL_API void SerializeToStream(std::ostream& stream, const SelectedRows& table,
                                 const DeviceContext&);
SCULL_API void DeserializeFromStream(std::istream& stream, DenseTensor* tensor,
                                     const DeviceContext& context);
SCULL_API void DeserializeFromStream(std::istream& stream, SelectedRows* table,
                                     const DeviceContext& context);
// Reads only the elements from `seek` on that fill `shape`. The stream must be able to seek.
SCULL_API void DeserializeFromStream(std::istream& stream, DenseTensor* tensor,
                                     const DeviceContext& context, int64_t seek,
                                     const std::vector<int64_t>& shape);

}  // namespace scull
