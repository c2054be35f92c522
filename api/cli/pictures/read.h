#pragma once

#include <string>

#include "api/cli/pictures/image.h"
#include "framework/formats/byte_source.h"

namespace scull::cli {

inline constexpr const char* kPictureFormats = "JPEG, PNG, BMP, WebP, TIFF or GIF";

// By its first bytes. No other file is shown to the image library.
bool IsPicture(const ByteSource& file);

// As RGB bytes, upright, and with anything transparent laid on white.
Image ReadPicture(const std::string& path);

}  // namespace scull::cli
