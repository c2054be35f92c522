#include "ops/passes/narrow_matrix.h"

#include <algorithm>

#include "ops/passes/steps.h"

namespace scull {
namespace {

bool HasOnlyFiniteValues(const DenseTensor& matrix) {
  if (matrix.dtype() == DataType::kInt8) return true;
  constexpr uint16_t kExponent = 0x7C00;
  return std::ranges::none_of(std::span(matrix.data<float16>(), matrix.numel()),
                              [](float16 value) { return (value.bits & kExponent) == kExponent; });
}

}  // namespace

bool WidensMatrix(const OpDesc& op, const DenseTensor* input) {
  return op.type == "cast" && input && input->rank() == 2 &&
         (input->dtype() == DataType::kInt8 || input->dtype() == DataType::kFloat16) &&
         std::ranges::min(input->dims()) > 1 &&
         op.Attr<DataType>("out_dtype") == DataType::kFloat32;
}

bool WidensForProduct(const Graph& graph, const Graph::Node& node) {
  if (node.type != "cast" || node.opaque || !graph.HasKernel("_narrow_linear") ||
      !WidensMatrix(node, graph.Constant(node.Input("X")))) {
    return false;
  }
  const Graph::Node* last = &node;
  const Graph::Node* reader = graph.OnlyReader(ResultOf(node));
  if (reader && reader->type == "elementwise_mul" && reader->Input("X") == ResultOf(node)) {
    last = std::exchange(reader, graph.OnlyReader(ResultOf(*reader)));
  }
  return reader && IsProduct(*reader) && reader->Input("Y") == ResultOf(*last);
}

std::optional<NarrowMatrix> NarrowMatrix::Find(const Graph& graph, const std::string& value) {
  NarrowMatrix found{graph.Producer(value), nullptr};
  if (found.cast && found.cast->type == "elementwise_mul") {
    found.scaling = std::exchange(found.cast, graph.Producer(found.cast->Input("X")));
  }
  return found.cast && WidensForProduct(graph, *found.cast) ? std::optional(found) : std::nullopt;
}

std::optional<std::vector<float>> NarrowMatrix::Scales(const Graph& graph, int axis) const {
  const DenseTensor& matrix = *graph.Constant(stored());
  const int64_t count = matrix.dims()[axis];
  if (!HasOnlyFiniteValues(matrix)) return {};
  if (!scaling) return std::vector<float>(count, 1);
  auto step = MatchAffine(graph, *scaling, ResultOf(*cast), {count, axis, 2});
  if (!step) return {};
  step->scale.resize(count, float{step->scale[0]});
  return std::move(step->scale);
}

void NarrowMatrix::Fold(Graph& graph) const {
  graph.Fold(cast);
  if (scaling) graph.Fold(scaling);
}

void NarrowMatrix::Remove(Graph& graph) const {
  if (scaling) graph.Remove(scaling);
  graph.Remove(cast);
}

}  // namespace scull
