// scull-read-picture, on libvips. api/cli/pictures/read.cc says what it is given and what it gives.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vips/vips8>

namespace {

using vips::VImage;

VImage Open(const vips::VSource& file, int64_t most_pixels) {
  size_t length = 0;
  const void* bytes = vips_source_map(file.get_source(), &length);
  if (bytes == nullptr) throw vips::VError();
  VImage image = VImage::new_from_buffer(
      bytes, length, "", VImage::option()->set("fail_on", VIPS_FAIL_ON_ERROR)->set("memory", true));
  // Only the header has been read so far.
  if (int64_t{image.width()} * image.height() > most_pixels) {
    throw std::runtime_error("it is " + std::to_string(image.height()) + " high and " +
                             std::to_string(image.width()) + " wide, and the limit is " +
                             std::to_string(most_pixels) + " pixels");
  }
  return image;
}

// Like the toolkits, this applies no colour profile or gamma, and keeps the high byte of two.
VImage AsRgbBytes(VImage image) {
  const VipsInterpretation space = image.interpretation();
  if (space == VIPS_INTERPRETATION_LAB || space == VIPS_INTERPRETATION_LABQ ||
      space == VIPS_INTERPRETATION_LABS) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  if (image.format() == VIPS_FORMAT_USHORT) image = image.msb();
  if (image.format() != VIPS_FORMAT_UCHAR) {
    throw std::runtime_error(
        "its samples are not of 8 or 16 unsigned bits; give it as a .npy file");
  }
  const int colours = space == VIPS_INTERPRETATION_CMYK ? 4 : image.bands() < 3 ? 1 : 3;
  VImage rgb = colours == 1 ? VImage::bandjoin({image[0], image[0], image[0]})
                            : image.extract_band(0, VImage::option()->set("n", 3));
  if (colours == 4) rgb = ((255 - rgb) * (255 - image[3]) / 255).rint();
  if (image.bands() > colours) rgb = (255 - (255 - rgb) * image[colours] / 255).rint();
  return rgb.cast(VIPS_FORMAT_UCHAR);
}

int Convert(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("this is a part of scull; run: scull run MODEL -i FILE");
  if (VIPS_INIT(argv[0]) != 0) throw vips::VError();
  const vips::VSource file = vips::VSource::new_from_descriptor(0);
  const VImage image = AsRgbBytes(Open(file, std::stoll(argv[1])).autorot()).copy_memory();
  const int64_t size[] = {image.height(), image.width()};
  std::fwrite(size, sizeof size, 1, stdout);
  std::fwrite(image.data(), 3, size[0] * size[1], stdout);
  return std::fflush(stdout) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  const std::string lines = error.what();  // libvips gives the cause first, and then its effects
  std::fprintf(stderr, "\n%s\n", lines.substr(0, lines.find('\n')).c_str());
  return 1;
}

}  // namespace

// libvips and its modules leave memory for the system to free, which a leak checker would report.
int main(int argc, char** argv) { std::_Exit(Convert(argc, argv)); }
