// JPEG and PNG pictures alone, for the packages that carry their own libraries.

#include <png.h>

#include <cstdio>
#include <cstring>
#include <string_view>

#include "api/cli/read_picture/decode.h"

// These need <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

namespace scull::cli {
namespace {

using namespace std::string_view_literals;

// Exif data is a TIFF file. Its orientation is from 1 to 8, and 1 leaves a picture as it is.
int OrientationIn(std::string_view exif) {
  constexpr size_t kEntryBytes = 12, kOrientationTag = 0x112;
  const auto number = [&](size_t at, size_t bytes) {
    size_t value = 0;
    for (size_t i = 0; i < bytes && at + bytes <= exif.size(); ++i) {
      value = value << 8 | static_cast<uint8_t>(exif[at + (exif[0] == 'I' ? bytes - 1 - i : i)]);
    }
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t i = 0; i < number(directory, 2); ++i) {
    const size_t entry = directory + 2 + i * kEntryBytes;
    if (number(entry, 2) == kOrientationTag) return static_cast<int>(number(entry + 8, 2));
  }
  return 1;
}

RgbBytes Upright(RgbBytes stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const bool swaps = orientation > 4;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  RgbBytes turned{swaps ? stored.width : stored.height, swaps ? stored.height : stored.width};
  turned.pixels.reserve(stored.pixels.size());
  for (int64_t y = 0; y < turned.height; ++y) {
    for (int64_t x = 0; x < turned.width; ++x) {
      int64_t row = swaps ? x : y, column = swaps ? y : x;
      if (from_bottom) row = stored.height - 1 - row;
      if (from_right) column = stored.width - 1 - column;
      const uint8_t* pixel = &stored.pixels[3 * (row * stored.width + column)];
      turned.pixels.insert(turned.pixels.end(), pixel, pixel + 3);
    }
  }
  return turned;
}

uint8_t Share(int level, int of_255) { return static_cast<uint8_t>((level * of_255 + 127) / 255); }

[[noreturn]] void RefuseJpeg(j_common_ptr jpeg) {
  char why[JMSG_LENGTH_MAX];
  jpeg->err->format_message(jpeg, why);
  Refuse(why);
}

// Cameras' files draw harmless warnings, but libjpeg also only warns of pixels that are lost.
void RefuseIfLost(j_common_ptr jpeg, int /*level*/) {
  for (const int code : {JWRN_JPEG_EOF, JWRN_HIT_MARKER, JWRN_HUFF_BAD_CODE, JWRN_MUST_RESYNC}) {
    if (jpeg->err->msg_code == code) RefuseJpeg(jpeg);
  }
}

RgbBytes DecodeJpeg(const std::string& file, int64_t most_pixels) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors)};
  errors.error_exit = RefuseJpeg;
  errors.emit_message = RefuseIfLost;
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, reinterpret_cast<const uint8_t*>(file.data()), file.size());
  jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xffff);
  jpeg_read_header(&jpeg, TRUE);
  EnforceSize(jpeg.image_height, jpeg.image_width, most_pixels);
  const bool has_inks = jpeg.num_components == 4;
  jpeg.out_color_space = has_inks ? JCS_CMYK : JCS_RGB;
  jpeg_start_decompress(&jpeg);

  RgbBytes picture{jpeg.output_height, jpeg.output_width};
  std::vector<uint8_t> row(picture.width * jpeg.output_components);
  for (uint8_t* start = row.data(); jpeg.output_scanline < jpeg.output_height;) {
    jpeg_read_scanlines(&jpeg, &start, 1);
    for (size_t i = 0; i < row.size(); ++i) {
      // Inks are stored inverted, as the share of light that they leave.
      if (!has_inks || i % 4 < 3)
        picture.pixels.push_back(has_inks ? Share(row[i], row[i | 3]) : row[i]);
    }
  }
  for (auto* marker = jpeg.marker_list; marker; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with("Exif\0\0"sv))
      return Upright(std::move(picture), OrientationIn(data.substr(6)));
  }
  return picture;
}

void ReadPngBytes(png_structp png, uint8_t* target, size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) Refuse("the file is cut short");
  std::memcpy(target, rest.data(), count);
  rest.remove_prefix(count);
}

RgbBytes DecodePng(std::string_view rest, int64_t most_pixels) {
  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* why) { Refuse(why); }, nullptr);
  png_infop info = png_create_info_struct(png);
  png_set_read_fn(png, &rest, ReadPngBytes);
  png_read_info(png, info);
  RgbBytes picture{png_get_image_height(png, info), png_get_image_width(png, info)};
  EnforceSize(picture.height, picture.width, most_pixels);
  png_set_expand(png);
  png_set_strip_16(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 255, PNG_FILLER_AFTER);
  std::vector<uint8_t> rgba(4 * picture.height * picture.width);
  std::vector<uint8_t*> rows(picture.height);
  for (int64_t y = 0; y < picture.height; ++y) rows[y] = &rgba[4 * y * picture.width];
  png_read_image(png, rows.data());
  png_read_end(png, info);  // some programs write the Exif chunk after the pixels

  for (size_t i = 0; i < rgba.size(); ++i) {
    if (i % 4 < 3) picture.pixels.push_back(255 - Share(255 - rgba[i], rgba[i | 3]));
  }
  png_uint_32 size = 0;
  uint8_t* exif = nullptr;
  png_get_eXIf_1(png, info, &size, &exif);
  return Upright(std::move(picture), OrientationIn({reinterpret_cast<const char*>(exif), size}));
}

}  // namespace

RgbBytes Decode(std::string file, int64_t most_pixels) {
  if (file.starts_with("\xff\xd8")) return DecodeJpeg(file, most_pixels);
  if (file.starts_with("\x89PNG")) return DecodePng(file, most_pixels);
  Refuse("this build reads only JPEG and PNG pictures; save it as one of those");
}

}  // namespace scull::cli
