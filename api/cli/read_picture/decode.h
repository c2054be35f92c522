#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace scull::cli {

struct RgbBytes {
  int64_t height, width;
  std::vector<uint8_t> pixels;
};

// Upright, and laid on white. Each build has one of the two files that define this.
RgbBytes Decode(std::string file, int64_t most_pixels);

// These end the program, and so may be called from inside a C library.
[[noreturn]] void Refuse(const std::string& why);
void EnforceSize(int64_t height, int64_t width, int64_t most_pixels);

}  // namespace scull::cli
