#include <algorithm>
#include <csetjmp>
#include <cstdio>  // before jpeglib.h, which needs it

// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "framework/core/cpu_context.h"
#include "framework/core/limits.h"
#include "framework/registry/kernel_function.h"

namespace scull {
namespace {

// libjpeg, with its errors thrown instead of printed and fatal.
class Decoder {
 public:
  Decoder() {
    info.err = jpeg_std_error(&errors_);
    info.client_data = this;
    errors_.error_exit = [](j_common_ptr common) {
      errors_of(common).format_message(common, self(common).message_);
      std::longjmp(self(common).escape_, 1);
    };
    errors_.emit_message = [](j_common_ptr common, int level) {
      // libjpeg only warns of missing or corrupt pixels, and paints them grey.
      const int code = errors_of(common).msg_code;
      const bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR ||
                               code == JWRN_ADOBE_XFORM || code == JWRN_NOT_SEQUENTIAL;
      if (level < 0 && !is_harmless) errors_of(common).error_exit(common);
    };
    // Each scan visits the whole image, so a small file with very many could take minutes.
    progress_.progress_monitor = [](j_common_ptr common) {
      constexpr int kMostScans = 500;
      if (self(common).info.input_scan_number <= kMostScans) return;
      std::snprintf(self(common).message_, JMSG_LENGTH_MAX, "it has over %d scans", kMostScans);
      std::longjmp(self(common).escape_, 1);
    };
    Call([&] { jpeg_create_decompress(&info); });
    info.progress = &progress_;
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(&info); }

  // An error jumps out of `calls`, which must hold nothing that has a destructor.
  void Call(FunctionRef<void()> calls) {
    SCULL_ENFORCE(Succeeds(calls), "cannot decode X as a JPEG image: ", std::string_view(message_));
  }

  jpeg_decompress_struct info = {};

 private:
  static Decoder& self(j_common_ptr common) { return *static_cast<Decoder*>(common->client_data); }
  static jpeg_error_mgr& errors_of(j_common_ptr common) { return *common->err; }

  SCULL_NOINLINE bool Succeeds(FunctionRef<void()> calls) {
    if (setjmp(escape_) != 0) return false;
    calls();
    return true;
  }

  jpeg_error_mgr errors_ = {};
  jpeg_progress_mgr progress_ = {};
  std::jmp_buf escape_ = {};
  char message_[JMSG_LENGTH_MAX] = {};
};

template <typename T, typename Context>
void DecodeJpeg(const Context& ctx, const DenseTensor& x, const ExecutionContext& c,
                DenseTensor* out) {
  const uint8_t* bytes = x.data<uint8_t>();
  Decoder decoder;
  jpeg_decompress_struct& info = decoder.info;
  decoder.Call([&] {
    jpeg_mem_src(&info, bytes, x.bytes());
    jpeg_read_header(&info, TRUE);
  });
  SCULL_ENFORCE(info.num_components == 1 || info.num_components == 3, "the JPEG image has ",
                info.num_components, " components; only grey and colour ones can be decoded");
  const auto mode = c.Attr<std::string_view>("mode");
  const int64_t channels = mode == "gray" ? 1 : mode == "rgb" ? 3 : info.num_components;
  const int64_t height = info.image_height;
  const int64_t width = info.image_width;
  info.out_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;

  // Huffman coding spends at least a bit on each block of 8 x 8 samples, of which a pixel has at
  // least one. So a header that claims more is refused before memory is spent on it.
  SCULL_ENFORCE(info.arith_code || height * width / 64 / 8 <= x.numel(), "the JPEG header claims ",
                width, " x ", height, " pixels, which ", x.numel(), " bytes cannot hold");
  // Progressive files keep two bytes for each sample until their last scan.
  const int64_t needed =
      height * width * (channels + (jpeg_has_multiple_scans(&info) ? 2 * info.num_components : 0));
  if (needed > c.limits().max_activation_bytes) {
    Fail(StatusCode::kResourceExhausted, "a JPEG image of ", width, " x ", height, " pixels needs ",
         needed, " bytes, more than max_activation_bytes (", c.limits().max_activation_bytes, ")");
  }

  uint8_t* planes = ctx.template Alloc<uint8_t>(&out->Resize({channels, height, width}));
  DenseTensor interleaved(DataType::kUInt8, {width, channels});
  uint8_t* row = ctx.template Alloc<uint8_t>(&interleaved);
  decoder.Call([&] {
    jpeg_start_decompress(&info);
    for (int64_t y = 0; y < height; ++y) {
      jpeg_read_scanlines(&info, &row, 1);
      for (int64_t channel = 0; channel < channels; ++channel) {
        uint8_t* target = planes + (channel * height + y) * width;
        for (int64_t i = 0; i < width; ++i) target[i] = row[i * channels + channel];
      }
    }
  });
}

}  // namespace

SCULL_REGISTER_KERNEL(decode_jpeg, CPU, ALL_LAYOUT, DecodeJpeg, uint8_t);

}  // namespace scull
