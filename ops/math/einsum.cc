#include "ops/math/einsum.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <map>

#include "framework/registry/op_builder.h"

namespace scull {
namespace {

using Sizes = std::map<char, int64_t>;

// The axes of an ellipsis get digits as labels, counted from the last so that they broadcast.
constexpr char kEllipsisLabels[] = "876543210";
static_assert(sizeof kEllipsisLabels == DDim::kMaxRank + 1);

// One label for each axis, where an ellipsis stands for `hidden` axes.
std::string Expand(const std::string& term, int64_t hidden) {
  SCULL_ENFORCE(hidden >= 0, "'", term, "' names more axes than its operand has");
  return absl::StrReplaceAll(term, {{"...", kEllipsisLabels + (DDim::kMaxRank - hidden)}});
}

std::string LabelsOf(const std::string& term, const DDim& dims, Sizes& sizes) {
  const std::string labels =
      Expand(term, dims.size() - std::ranges::count_if(term, absl::ascii_isalpha));
  SCULL_ENFORCE_EQ(labels.size(), dims.size(), "number of axes in '", term, "'");
  for (int axis = 0; axis < dims.size(); ++axis) {
    int64_t& size = sizes.try_emplace(labels[axis], 1).first->second;
    SCULL_ENFORCE(size == 1 || dims[axis] == 1 || size == dims[axis], "an axis of '", term,
                  "' has sizes ", size, " and ", dims[axis]);
    if (size == 1) size = dims[axis];
  }
  return labels;
}

// Without an arrow, the result has the labels that occur once, in alphabetical order.
std::string ImpliedResult(const std::string& operands, const Sizes& sizes) {
  std::string term = "...";
  for (const auto& [label, size] : sizes) {
    if (std::ranges::count(operands, label) == 1) term += label;
  }
  return term;
}

DDim ShapeOf(const std::string& labels, const Sizes& sizes) {
  DDim dims;
  for (const char label : labels) {
    SCULL_ENFORCE(sizes.contains(label), "the result has a label that no operand has");
    dims.push_back(sizes.at(label));
  }
  return dims;
}

// A repeated label walks a diagonal, and a missing one stands still.
EinsumSpec::Arrangement Arrange(const std::string& order, const std::string& labels,
                                const DDim& dims, const Sizes& sizes) {
  EinsumSpec::Arrangement arranged{ShapeOf(order, sizes), DDim::Filled(std::ssize(order), 0)};
  const DDim strides = dims.Strides();
  for (int axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] != 1) arranged.strides[order.find(labels[axis])] += strides[axis];
  }
  return arranged;
}

void EinsumRule(InferShapeContext& context) {
  context.SetOutputDim("Out", EinsumSpec(context).out);
}

}  // namespace

EinsumSpec::EinsumSpec(const ExecutionContext& context) {
  const InputList operands = context.Inputs("Operands");
  const std::string equation =
      absl::StrReplaceAll(context.Attr<std::string>("equation"), {{" ", ""}});
  const std::vector<std::string> sides = absl::StrSplit(equation, "->");
  const std::vector<std::string> terms = absl::StrSplit(sides[0], ',');
  const std::string letters = absl::StrReplaceAll(equation, {{"...", ""}, {"->", ""}, {",", ""}});
  SCULL_ENFORCE(sides.size() <= 2 && std::ranges::all_of(letters, absl::ascii_isalpha),
                "the equation is malformed");
  SCULL_ENFORCE_LE(operands.size(), 2, "number of operands");
  SCULL_ENFORCE_EQ(terms.size(), operands.size(), "number of terms in the equation");

  Sizes sizes;
  const DDim y_dims = operands.size() == 2 ? operands[1].dims() : DDim();
  const std::string x_labels = LabelsOf(terms[0], operands[0].dims(), sizes);
  const std::string y_labels = operands.size() == 2 ? LabelsOf(terms[1], y_dims, sizes) : "";
  const std::string out_labels =
      Expand(sides.size() == 2 ? sides[1] : ImpliedResult(sides[0], sizes),
             std::ranges::count_if(sizes, absl::ascii_isdigit, &Sizes::value_type::first));
  out = ShapeOf(out_labels, sizes);

  const auto has = [](const std::string& labels, char label) {
    return labels.find(label) != std::string::npos;
  };
  std::string shared, only_x, only_y, summed;
  for (const char label : out_labels) {
    SCULL_ENFORCE(std::ranges::count(out_labels, label) == 1, "the result repeats a label");
    (!has(y_labels, label) ? only_x : has(x_labels, label) ? shared : only_y) += label;
  }
  for (const auto& [label, size] : sizes) {
    if (!has(out_labels, label)) summed += label;
  }
  x = Arrange(shared + only_x + summed, x_labels, operands[0].dims(), sizes);
  y = Arrange(shared + summed + only_y, y_labels, y_dims, sizes);
  product = Arrange(shared + only_x + only_y, out_labels, out, sizes);
  batch = ShapeOf(shared, sizes).Product();
  rows = ShapeOf(only_x, sizes).Product();
  depth = ShapeOf(summed, sizes).Product();
  columns = ShapeOf(only_y, sizes).Product();
}

// clang-format off
SCULL_PURE_OP(einsum, "Sums products of one or two operands, as an equation such as ij,jk->ik says.")
    .Input("Operands").List()
    .Attr<std::string>("equation")
    .Output("Out")
    .ForTraining("InnerCache")
    .ForTraining("XShape")
    .Shape(EinsumRule)
    .Pir();
// clang-format on

}  // namespace scull
