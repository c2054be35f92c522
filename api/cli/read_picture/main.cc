// scull-read-picture. api/cli/pictures/read.cc says what it is given and what it gives.

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "api/cli/read_picture/decode.h"
#include "framework/os/command/streams.h"

namespace scull::cli {

// Image libraries leave memory for the system to free, which a leak checker would report at `exit`.
void Refuse(const std::string& why) {
  std::fprintf(stderr, "\n%s\n", why.c_str());
  std::fflush(stderr);
  std::_Exit(1);
}

void EnforceSize(int64_t height, int64_t width, int64_t most_pixels) {
  if (height * width <= most_pixels) return;
  Refuse("it is " + std::to_string(height) + " high and " + std::to_string(width) +
         " wide, and the limit is " + std::to_string(most_pixels) + " pixels");
}

}  // namespace scull::cli

int main(int argc, char** argv) try {
  using namespace scull::cli;
  if (argc != 2) Refuse("this is a part of scull; run: scull run MODEL -i FILE");
  SetUpStandardStreams();
  std::ios::sync_with_stdio(false);
  const RgbBytes picture =
      Decode((std::ostringstream() << std::cin.rdbuf()).str(), std::stoll(argv[1]));
  const int64_t size[] = {picture.height, picture.width};
  std::fwrite(size, sizeof size, 1, stdout);
  std::fwrite(picture.pixels.data(), 1, picture.pixels.size(), stdout);
  std::_Exit(std::fflush(stdout) == 0 ? 0 : 1);
} catch (const std::exception& error) {
  const std::string lines = error.what();  // libvips gives the cause first, and then its effects
  scull::cli::Refuse(lines.substr(0, lines.find('\n')));
}
