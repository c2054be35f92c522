// Pictures of all the usual formats, through libvips.

#include <algorithm>
#include <atomic>
#include <vips/vips8>

#include "api/cli/read_picture/decode.h"

namespace scull::cli {
namespace {

using namespace std::string_view_literals;
using vips::VImage;

// Some programs write a PNG's Exif chunk after the pixels, and libvips looks only before them.
void MoveExifForward(std::string& png) {
  constexpr size_t kFraming = 12;  // a chunk's length, name and checksum
  size_t pixels = 0;
  for (size_t start = 8, end = 0; start + kFraming <= png.size(); start = end) {
    size_t length = 0;
    for (const unsigned char byte : png.substr(start, 4)) length = length << 8 | byte;
    end = std::min(start + kFraming + length, png.size());
    const std::string name = png.substr(start + 4, 4);
    if (name == "IDAT" && pixels == 0) pixels = start;
    if (name != "eXIf") continue;
    if (pixels != 0) std::rotate(png.data() + pixels, png.data() + start, png.data() + end);
    return;
  }
}

// The fourth byte of a pixel means nothing in an uncompressed BMP without bit masks.
bool IsPlainBmp(std::string_view file) {
  return file.size() > 34 && file.starts_with("BM") && file.substr(30, 4) == "\0\0\0\0"sv;
}

// Like the toolkits, this applies no colour profile or gamma, and keeps the high byte of two.
VImage AsRgbBytes(VImage image, bool may_be_transparent) {
  const VipsInterpretation space = image.interpretation();
  if (space == VIPS_INTERPRETATION_LAB || space == VIPS_INTERPRETATION_LABQ ||
      space == VIPS_INTERPRETATION_LABS) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  if (image.format() == VIPS_FORMAT_USHORT) image = image.msb();
  if (image.format() != VIPS_FORMAT_UCHAR) {
    Refuse("its samples are not of 8 or 16 unsigned bits; give it as a .npy file");
  }
  const int colours = space == VIPS_INTERPRETATION_CMYK ? 4 : image.bands() < 3 ? 1 : 3;
  VImage rgb = colours == 1 ? VImage::bandjoin({image[0], image[0], image[0]})
                            : image.extract_band(0, VImage::option()->set("n", 3));
  if (colours == 4) rgb = ((255 - rgb) * (255 - image[3]) / 255).rint();
  if (may_be_transparent && image.bands() > colours) {
    rgb = (255 - (255 - rgb) * image[colours] / 255).rint();
  }
  return rgb.cast(VIPS_FORMAT_UCHAR);
}

// Where a decoder fails, libvips 8.14 may leave the rows black and only log that it did.
std::atomic<bool> lost_rows = false;

void NoteLostRows(const char* /*domain*/, GLogLevelFlags /*level*/, const char* message,
                  void* /*data*/) {
  if (std::string_view(message).starts_with("error in tile")) lost_rows = true;
}

VImage DecodeStrictly(const std::string& file, int64_t most_pixels, VipsFailOn fail_on) {
  const VImage image = VImage::new_from_buffer(
      file, "", VImage::option()->set("fail_on", fail_on)->set("memory", true));
  EnforceSize(image.height(), image.width(), most_pixels);  // only the header has been read
  lost_rows = false;
  VImage pixels = AsRgbBytes(image.autorot(), !IsPlainBmp(file)).copy_memory();
  if (lost_rows) throw vips::VError();
  return pixels;
}

// Cameras' files draw harmless warnings, but libjpeg also only warns of pixels that are lost.
VImage DecodeWhole(const std::string& file, int64_t most_pixels) try {
  return DecodeStrictly(file, most_pixels, VIPS_FAIL_ON_WARNING);
} catch (const vips::VError& error) {
  const std::string_view why = error.what();
  if (why.find("Corrupt JPEG data") != why.npos && why.find("extraneous") == why.npos) throw;
  vips_error_clear();
  return DecodeStrictly(file, most_pixels, VIPS_FAIL_ON_ERROR);
}

}  // namespace

RgbBytes Decode(std::string file, int64_t most_pixels) {
  if (VIPS_INIT("scull-read-picture") != 0) throw vips::VError();
  g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, NoteLostRows, nullptr);
  if (file.starts_with("\x89PNG")) MoveExifForward(file);
  const VImage image = DecodeWhole(file, most_pixels);
  const auto* first = static_cast<const uint8_t*>(image.data());
  const int64_t height = image.height(), width = image.width();
  return {height, width, {first, first + 3 * height * width}};
}

}  // namespace scull::cli
