#include "ops/vision/interpolate.h"

#include "framework/registry/op_builder.h"
#include "framework/registry/operator.h"

namespace scull {
namespace {

Interpolation MethodFor(std::string_view name, int spatial_rank) {
  if (name == "nearest") return Interpolation::kNearest;
  constexpr std::string_view kLinear[] = {"linear", "bilinear", "trilinear"};
  if (name == kLinear[spatial_rank - 1]) return Interpolation::kLinear;
  SCULL_ENFORCE(name == "bicubic" && spatial_rank == 2, "interp_method '", name,
                "' does not apply to a tensor of rank ", spatial_rank + 2);
  return Interpolation::kCubic;
}

// The scale along the i-th spatial axis, or 0 if none was given.
double ScaleOf(Reals scales, size_t i, size_t rank) {
  if (scales.empty() || !(scales[0] > 0)) return 0;
  SCULL_ENFORCE(scales.size() == 1 || scales.size() >= rank, "expected 1 or ", rank,
                " scales, got ", scales.size());
  const double scale = scales[scales.size() == 1 ? 0 : i];
  SCULL_ENFORCE_GT(scale, 0.0, "scale");
  return scale;
}

// Paddle multiplies in the precision that its file has the scale in, so 90 * 0.7 is 63 in older
// files and 62 in recent ones.
int64_t Scaled(int64_t length, double scale) {
  const auto narrow = static_cast<float>(scale);
  return ConvertElement<int64_t>(narrow == scale ? static_cast<float>(length) * narrow
                                                 : static_cast<double>(length) * scale);
}

void InterpolateRule(InferShapeContext& c) { c.SetOutputDim("Out", InterpolateSpec(c).out.dims()); }

// clang-format off
void Resize(OpBuilder& op) {
  op.Input("X")
      .Attr<IntList>("size_list", {}).OrInput("SizeTensor")
      .Attr<IntList>("out_size", {}).OrInput("OutSize")
      .Attr<int>("out_d", 0)
      .Attr<int>("out_h", 0)
      .Attr<int>("out_w", 0)
      .Attr<bool>("align_corners", true)
      .Attr<int>("align_mode", 1).OneOf({0, 1})
      .Attr<bool>("centres_lone_pixel", false)
      .Attr<std::string>("data_layout", "NCHW").IsLayout()
      .Output("Out").RankOf("X")
      .LayoutAgnostic()
      .Shape(InterpolateRule);
}

void ResizeV1(OpBuilder& op) {
  op.With(Resize).Attr<float>("scale", 0).OrInput("Scale");
}

void ResizeV2(OpBuilder& op) {
  op.With(Resize).Attr<FloatList>("scale", {}).OrInput("Scale");
}
// clang-format on

// An output of size 1 is the input's first pixel, but in Paddle 3's 1-d and 3-d ops.
void CentreLonePixel(OpDesc& op) { op.attrs["centres_lone_pixel"] = true; }

// The antialiased op always maps pixels' centres, whatever align_mode says.
void MapCentres(OpDesc& op) {
  CentreLonePixel(op);
  op.attrs["align_mode"] = 0;
}

PirSpelling Spelled(const char* name, void (*adjust)(OpDesc&) = nullptr) {
  return {.name = name,
          .operands = "X, OutSize, SizeTensor, Scale",
          .renamed = "data_format=data_layout",
          .adjust = adjust};
}

}  // namespace

InterpolateSpec::InterpolateSpec(const ExecutionContext& c)
    : InterpolateSpec(c,
                      {c.GetInputDim("X"), IsChannelsLast(c.Attr<std::string_view>("data_layout"))},
                      !c.op().Type().ends_with("_interp")) {}

InterpolateSpec::InterpolateSpec(const ExecutionContext& c, const Image& input, bool steps_by_scale)
    : in(input),
      out(input),
      method(MethodFor(c.Attr<std::string_view>("interp_method"), input.spatial_rank)),
      align_corners(c.Attr<bool>("align_corners")) {
  SCULL_ENFORCE(in.pixels() > 0, "cannot resize images that have no pixels");
  half_pixel =
      !align_corners && (method == Interpolation::kCubic ||
                         (method == Interpolation::kLinear && c.Attr<int>("align_mode") == 0));

  // From the strongest: a list of sizes, a tensor of them, a scale, the attributes.
  const auto size_list = c.Attr<Ints>("size_list");
  const Ints sizes = size_list.empty() ? c.Attr<Ints>("out_size") : size_list;
  const Reals scales = size_list.empty() ? c.Attr<Reals>("scale") : Reals();
  if (!sizes.empty()) SCULL_ENFORCE_EQ(sizes.size(), in.spatial_rank, "number of output sizes");
  constexpr const char* kSizeNames[] = {"out_d", "out_h", "out_w"};
  for (int axis = in.first_axis(); axis < 3; ++axis) {
    const int i = axis - in.first_axis();
    const auto length = static_cast<float>(in.size[axis]);
    const double scale = ScaleOf(scales, i, in.spatial_rank);
    const int64_t size = !sizes.empty() ? sizes[i]
                         : scale > 0    ? Scaled(in.size[axis], scale)
                                        : c.Attr<int64_t>(kSizeNames[axis]);
    SCULL_ENFORCE(size > 0 && size <= kLargestExtent, "the output would have size ", size);
    out.size[axis] = size;
    if (size == 1 && !(half_pixel && c.Attr<bool>("centres_lone_pixel"))) continue;
    ratio[axis] = align_corners                 ? (length - 1) / static_cast<float>(size - 1)
                  : steps_by_scale && scale > 0 ? static_cast<float>(1 / scale)
                                                : length / static_cast<float>(size);
    SCULL_ENFORCE(ratio[axis] <= static_cast<float>(kLargestExtent), "scale ", scale,
                  " is too small");
  }
  if (out.size == in.size) {  // a copy, whatever the scale
    method = Interpolation::kNearest;
    ratio = {1, 1, 1};
    half_pixel = false;
  }
}

// clang-format off
SCULL_PURE_OP(nearest_interp_v2, "Resizes by taking the nearest pixel.")
    .With(ResizeV2)
    .Attr<std::string>("interp_method", "nearest")
    .Pir(Spelled("nearest_interp"));

SCULL_PURE_OP(linear_interp_v2, "Resizes rows by linear interpolation.")
    .With(ResizeV2)
    .Attr<std::string>("interp_method", "linear")
    .Pir(Spelled("linear_interp", CentreLonePixel));

SCULL_PURE_OP(bilinear_interp_v2, "Resizes images by linear interpolation.")
    .With(ResizeV2)
    .Attr<std::string>("interp_method", "bilinear")
    .Pir(Spelled("bilinear_interp"));

SCULL_PURE_OP(trilinear_interp_v2, "Resizes volumes by linear interpolation.")
    .With(ResizeV2)
    .Attr<std::string>("interp_method", "trilinear")
    .Pir(Spelled("trilinear_interp", CentreLonePixel));

SCULL_PURE_OP(bicubic_interp_v2, "Resizes images by cubic interpolation.")
    .With(ResizeV2)
    .Attr<std::string>("interp_method", "bicubic")
    .Pir(Spelled("bicubic_interp"));

SCULL_PURE_OP(interp_antialias, "Resizes images with a filter that widens as they shrink.")
    .With(ResizeV2)
    .Attr<std::string>("interp_method", "bilinear").OneOf({"bilinear", "bicubic"})
    .Pir(Spelled("interp_antialias", MapCentres));

SCULL_PURE_OP(nearest_interp, "nearest_interp_v2, but a scale only sets the size.")
    .With(ResizeV1)
    .Attr<std::string>("interp_method", "nearest")
    .Pir(Spelled("legacy_nearest_interp"));

SCULL_PURE_OP(linear_interp, "linear_interp_v2, but a scale only sets the size.")
    .With(ResizeV1)
    .Attr<std::string>("interp_method", "linear");

SCULL_PURE_OP(bilinear_interp, "bilinear_interp_v2, but a scale only sets the size.")
    .With(ResizeV1)
    .Attr<std::string>("interp_method", "bilinear")
    .Pir(Spelled("legacy_bilinear_interp"));

SCULL_PURE_OP(trilinear_interp, "trilinear_interp_v2, but a scale only sets the size.")
    .With(ResizeV1)
    .Attr<std::string>("interp_method", "trilinear");

SCULL_PURE_OP(bicubic_interp, "bicubic_interp_v2, but a scale only sets the size.")
    .With(ResizeV1)
    .Attr<std::string>("interp_method", "bicubic");
// clang-format on

}  // namespace scull
