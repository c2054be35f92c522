#include "api/cli/picture.h"

#include <png.h>

#include "framework/formats/byte_source.h"
#include "framework/registry/op_registry.h"

namespace scull::cli {
namespace {

DenseTensor DecodePng(std::string_view bytes) {
  constexpr int64_t kMostPixels = 1 << 28;
  png_image image{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, void (*)(png_imagep)> cleanup(&image, png_image_free);
  SCULL_ENFORCE(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) != 0,
                std::string(image.message));
  SCULL_ENFORCE_LE(int64_t{image.width} * image.height, kMostPixels, "number of pixels");
  image.format = PNG_FORMAT_RGB;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  DenseTensor pixels(DataType::kUInt8, {image.height, image.width, 3});
  const png_color white{255, 255, 255};
  SCULL_ENFORCE(
      png_image_finish_read(&image, &white, pixels.mutable_data<uint8_t>(), 0, nullptr) != 0,
      std::string(image.message));
  return Apply("transpose2", pixels, {{"axis", {2, 0, 1}}});
}

// Cameras store a picture as the sensor saw it, and say in an Exif tag, 1 to 8, how to turn it.
size_t ExifOrientation(std::string_view jpeg) {
  constexpr std::string_view kExif("Exif\0\0", 6);
  constexpr size_t kOrientationTag = 0x112;
  constexpr size_t kEntryBytes = 12;
  const size_t start = jpeg.substr(0, 1 << 12).find(kExif);
  if (start == jpeg.npos) return 1;
  const std::string_view tiff = jpeg.substr(start + kExif.size());
  const auto number = [&](size_t at, size_t bytes) {
    size_t value = 0;
    for (size_t i = 0; i < bytes && at + bytes <= tiff.size(); ++i) {
      value = value << 8 | static_cast<uint8_t>(tiff[at + (tiff[0] == 'M' ? i : bytes - 1 - i)]);
    }
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t i = 0; i < number(directory, 2); ++i) {
    const size_t entry = directory + 2 + i * kEntryBytes;
    if (number(entry, 2) == kOrientationTag) return number(entry + 8, 2);
  }
  return 1;
}

DenseTensor DecodeJpeg(std::string_view bytes) {
  const DenseTensor file =
      MakeTensor(DataType::kUInt8, {std::ssize(bytes)}, bytes.data(), bytes.size());
  DenseTensor pixels = Apply("decode_jpeg", file, {{"mode", "rgb"}});
  const size_t orientation = ExifOrientation(bytes);
  if (orientation < 2 || orientation > 8) return pixels;
  if (orientation > 4) pixels = Apply("transpose2", pixels, {{"axis", {0, 2, 1}}});
  const IntList mirrored[] = {{}, {2}, {1, 2}, {1}};
  return orientation == 5 ? pixels
                          : Apply("flip", pixels, {{"axis", mirrored[(orientation - 1) % 4]}});
}

}  // namespace

DenseTensor ReadPicture(const std::string& path) try {
  const std::string bytes = ByteSource::File(path).ReadAll();
  const bool is_png = bytes.starts_with("\x89PNG");
  DenseTensor pixels =
      TransDataType(is_png ? DecodePng(bytes) : DecodeJpeg(bytes), DataType::kFloat32);
  return pixels.Resize({1, 3, pixels.dims()[1], pixels.dims()[2]});
} catch (...) {
  RethrowWithContext(StrCat("cannot read the picture '", path, "': "));
}

DenseTensor Apply(const std::string& type, const DenseTensor& x, const AttributeMap& attrs) {
  Scope scope;
  *scope.Var("x")->GetMutable<DenseTensor>() = x;
  OpRegistry::CreateOp(type, {{"X", {"x"}}}, {{"Out", {"out"}}}, attrs)->Run(scope, CPUPlace());
  return scope.FindVar("out")->Get<DenseTensor>();
}

}  // namespace scull::cli
