#include "ops/vision/anchors.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "framework/registry/op_builder.h"
#include "framework/registry/operator.h"

namespace scull {
namespace {

constexpr size_t kMostBoxesInACell = 1 << 14;

void AddBox(AnchorSpec& spec, double width, double height, double x = 0, double y = 0) {
  SCULL_ENFORCE_LT(spec.boxes.size(), kMostBoxesInACell, "number of boxes in a cell");
  spec.boxes.push_back({static_cast<float>(x - width / 2), static_cast<float>(y - height / 2),
                        static_cast<float>(x + width / 2), static_cast<float>(y + height / 2)});
}

// Priors are fractions of the image's size.
void PlaceOnImage(const ExecutionContext& c, AnchorGrid& grid) {
  const DDim& image = c.GetInputDim("Image");
  SCULL_ENFORCE_EQ(image.size(), 4, "rank of Image");
  grid.unit = {static_cast<float>(image[3]), static_cast<float>(image[2])};
  grid.step = {c.Attr<float>("step_w"), c.Attr<float>("step_h")};
  if (grid.step[0] == 0 || grid.step[1] == 0) {
    grid.step = {grid.unit[0] / static_cast<float>(grid.columns),
                 grid.unit[1] / static_cast<float>(grid.rows)};
  }
  for (int i = 0; i < 2; ++i) grid.first_centre[i] = c.Attr<float>("offset") * grid.step[i];
  if (c.Attr<bool>("clip")) {
    grid.lowest.fill(0);
    grid.highest.fill(1);
  }
}

// The aspect ratios other than 1, each once.
std::vector<double> OblongRatios(const ExecutionContext& c) {
  std::vector<double> ratios;
  for (const double ratio : c.Attr<Reals>("aspect_ratios")) {
    const auto is_same = [&](double other) { return std::abs(ratio - other) < 1e-6; };
    if (is_same(1) || std::ranges::any_of(ratios, is_same)) continue;
    SCULL_ENFORCE_LT(ratios.size(), kMostBoxesInACell, "number of aspect ratios");
    ratios.push_back(ratio);
    if (c.Attr<bool>("flip")) ratios.push_back(1 / ratio);
  }
  return ratios;
}

void AddPriors(const ExecutionContext& c, AnchorSpec& spec) {
  PlaceOnImage(c, spec.grid);
  const auto sizes = c.Attr<Reals>("min_sizes");
  const auto max_sizes = c.Attr<Reals>("max_sizes");
  if (!max_sizes.empty()) SCULL_ENFORCE_EQ(max_sizes.size(), sizes.size(), "length of max_sizes");
  const bool squares_first = c.Attr<bool>("min_max_aspect_ratios_order");
  const std::vector<double> ratios = OblongRatios(c);
  for (size_t i = 0; i < sizes.size(); ++i) {
    const auto add_large_square = [&] {
      if (max_sizes.empty()) return;
      const double side = std::sqrt(sizes[i] * max_sizes[i]);
      AddBox(spec, side, side);
    };
    AddBox(spec, sizes[i], sizes[i]);
    if (squares_first) add_large_square();
    for (const double r : ratios) AddBox(spec, sizes[i] * std::sqrt(r), sizes[i] / std::sqrt(r));
    if (!squares_first) add_large_square();
  }
}

// Each size is repeated on a square lattice inside the cell.
void AddDensePriors(const ExecutionContext& c, AnchorSpec& spec) {
  AnchorGrid& grid = spec.grid;
  PlaceOnImage(c, grid);
  grid.lowest[0] = grid.lowest[1] = 0;
  grid.highest[2] = grid.highest[3] = 1;
  const auto sizes = c.Attr<Reals>("fixed_sizes");
  const auto densities = c.Attr<Ints>("densities");
  SCULL_ENFORCE_EQ(densities.size(), sizes.size(), "length of densities");
  const double cell = std::trunc((grid.step[0] + grid.step[1]) / 2);
  for (size_t i = 0; i < sizes.size(); ++i) {
    SCULL_ENFORCE_GT(densities[i], 0, "density");
    const double shift = std::trunc(cell / static_cast<double>(densities[i]));
    const auto at = [&](int k) { return (shift - cell) / 2 + k * shift; };
    for (const double r : c.Attr<Reals>("fixed_ratios")) {
      for (int y = 0; y < densities[i]; ++y) {
        for (int x = 0; x < densities[i]; ++x) {
          AddBox(spec, sizes[i] * std::sqrt(r), sizes[i] / std::sqrt(r), at(x), at(y));
        }
      }
    }
  }
}

// Anchors are in pixels, and include both of their edges.
void AddAnchors(const ExecutionContext& c, AnchorSpec& spec) {
  const auto stride = c.Attr<Reals>("stride");
  SCULL_ENFORCE_EQ(stride.size(), 2, "length of stride");
  for (int i = 0; i < 2; ++i) {
    spec.grid.step[i] = static_cast<float>(stride[i]);
    spec.grid.first_centre[i] = c.Attr<float>("offset") * (spec.grid.step[i] - 1);
  }
  for (const double ratio : c.Attr<Reals>("aspect_ratios")) {
    const float width = std::round(std::sqrt(static_cast<float>(stride[0] * stride[1] / ratio)));
    const float height = std::round(width * static_cast<float>(ratio));
    for (const double size : c.Attr<Reals>("anchor_sizes")) {
      AddBox(spec, size / stride[0] * width - 1, size / stride[1] * height - 1);
    }
  }
}

DDim AnchorDims(const ExecutionContext& c) {
  const AnchorSpec spec(c);
  return {spec.grid.rows, spec.grid.columns, std::ssize(spec.boxes), 4};
}

void PriorRule(InferShapeContext& c) {
  DDim dims = AnchorDims(c);
  if (c.op().Type() == "density_prior_box" && c.Attr<bool>("flatten_to_2d")) {
    dims = {dims.Product(0, 3), 4};
  }
  for (const char* slot : {"Boxes", "Variances"}) c.SetOutputDim(slot, dims);
}

void AnchorRule(InferShapeContext& c) {
  for (const char* slot : {"Anchors", "Variances"}) c.SetOutputDim(slot, AnchorDims(c));
}

// clang-format off
void Priors(OpBuilder& op) {
  op.Input("Input").ShapeOnly()
      .Input("Image").ShapeOnly()
      .Attr<FloatList>("variances")
      .Attr<bool>("clip", true)
      .Attr<float>("step_w", 0)
      .Attr<float>("step_h", 0)
      .Attr<float>("offset", 0.5)
      .Output("Boxes")
      .Output("Variances")
      .Shape(PriorRule);
}
// clang-format on

}  // namespace

AnchorSpec::AnchorSpec(const ExecutionContext& c) {
  const DDim& map = c.GetInputDim("Input");
  SCULL_ENFORCE_EQ(map.size(), 4, "rank of Input");
  grid.rows = map[2];
  grid.columns = map[3];
  grid.lowest.fill(-std::numeric_limits<float>::infinity());
  grid.highest.fill(std::numeric_limits<float>::infinity());
  const auto variances = c.Attr<Reals>("variances");
  SCULL_ENFORCE_EQ(variances.size(), 4, "length of variances");
  std::ranges::copy(variances, grid.variances.begin());

  const std::string& type = c.op().Type();
  (type == "prior_box"          ? AddPriors
   : type == "anchor_generator" ? AddAnchors
                                : AddDensePriors)(c, *this);
  SCULL_ENFORCE(!boxes.empty(), "the attributes describe no box");
}

// clang-format off
SCULL_PURE_OP(prior_box, "SSD's default boxes around each cell of a feature map.")
    .With(Priors)
    .Attr<FloatList>("min_sizes")
    .Attr<FloatList>("max_sizes", {})
    .Attr<FloatList>("aspect_ratios", {})
    .Attr<bool>("flip", true)
    .Attr<bool>("min_max_aspect_ratios_order", false)
    .Pir();

SCULL_PURE_OP(density_prior_box, "Default boxes on a lattice inside each cell of a feature map.")
    .With(Priors)
    .Attr<FloatList>("fixed_sizes")
    .Attr<FloatList>("fixed_ratios")
    .Attr<IntList>("densities")
    .Attr<bool>("flatten_to_2d", false);

SCULL_PURE_OP(anchor_generator, "Faster R-CNN's anchors around each cell of a feature map.")
    .Input("Input").ShapeOnly()
    .Attr<FloatList>("anchor_sizes")
    .Attr<FloatList>("aspect_ratios")
    .Attr<FloatList>("variances")
    .Attr<FloatList>("stride", {16, 16})
    .Attr<float>("offset", 0.5)
    .Output("Anchors")
    .Output("Variances")
    .Shape(AnchorRule)
    .Pir();
// clang-format on

}  // namespace scull
