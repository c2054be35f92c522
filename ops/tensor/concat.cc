// Ops that join tensors along an axis, or cut one into several.

#include <algorithm>

#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

// Rows that are laid end to end keep their sequences.
LoD JoinedLoD(InputList inputs) {
  LoD joined(inputs[0].lod().size(), {0});
  for (const DenseTensor& input : inputs) {
    if (input.lod().size() != joined.size()) return {};
    for (size_t level = 0; level < joined.size(); ++level) {
      const size_t base = joined[level].back();
      for (const size_t offset : std::span(input.lod()[level]).subspan(1)) {
        joined[level].push_back(base + offset);
      }
    }
  }
  return joined;
}

// Programs from before Paddle had 0-d tensors join single numbers.
DDim AtLeastVector(const DDim& dims) { return dims.empty() ? DDim{1} : dims; }

int JoinedRank(const TypeContext& context) { return HigherRank(context.Input("X").rank, 1); }

void ConcatShape(InferShapeContext& context) {
  const InputList inputs = context.Inputs("X");
  CheckSameDataType(inputs);
  DDim dims = AtLeastVector(inputs[0].dims());
  const int axis = dims.Axis(context.Attr<int>("axis"));
  for (size_t i = 1; i < inputs.size(); ++i) {
    const DDim part = AtLeastVector(inputs[i].dims());
    SCULL_ENFORCE_EQ(part.size(), dims.size(), "rank of input ", i);
    for (int other = 0; other < dims.size(); ++other) {
      if (other == axis) continue;
      SCULL_ENFORCE_EQ(part[other], dims[other], "size of axis ", other, " of input ", i);
    }
    dims[axis] += part[axis];
    dims.Product();  // throws before the sum can overflow
  }
  context.SetOutputDim("Out", dims);
  context.SetOutputLoD("Out", axis == 0 ? JoinedLoD(inputs) : inputs[0].lod());
}

void StackShape(InferShapeContext& context) {
  const InputList inputs = context.Inputs("X");
  CheckAlike(inputs);
  DDim dims = inputs[0].dims();
  const int axis = DDim::Filled(dims.size() + 1, 1).Axis(context.Attr<int>("axis"));
  dims.insert(axis, static_cast<int64_t>(inputs.size()));
  context.SetOutputDim("Y", dims);
}

void SplitShape(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  const int axis = x.Axis(context.Attr<int>("axis"));
  auto sections = context.Attr<LongList>("sections");
  if (const int num = context.Attr<int>("num"); num > 0 || sections.empty()) {
    SCULL_ENFORCE_EQ(num, context.Outputs("Out").size(), "num");
    SCULL_ENFORCE(x[axis] % num == 0, "size ", x[axis], " does not divide into ", num, " parts");
    sections.assign(num, x[axis] / num);
  }
  const auto rest = std::ranges::count(sections, -1);
  SCULL_ENFORCE_LE(rest, 1, "number of -1s in 'sections'");
  int64_t left = x[axis];
  for (const int64_t size : sections) {
    SCULL_ENFORCE(size >= -1 && size <= left, "sections ", Ints(sections), " do not fit in ",
                  x[axis]);
    left -= std::max<int64_t>(size, 0);
  }
  SCULL_ENFORCE(left == 0 || rest == 1, "sections ", Ints(sections), " do not add up to ", x[axis]);
  std::vector<DDim> parts(sections.size(), x);
  for (size_t i = 0; i < parts.size(); ++i) parts[i][axis] = sections[i] < 0 ? left : sections[i];
  context.SetOutputsDim("Out", parts);
}

void UnstackShape(InferShapeContext& context) {
  DDim dims = context.GetInputDim("X");
  const int axis = dims.Axis(context.Attr<int>("axis"));
  SCULL_ENFORCE_EQ(context.Outputs("Y").size(), dims[axis], "number of outputs");
  dims.erase(axis);
  context.SetOutputDim("Y", dims);
}

void SetAllOutputs(InferShapeContext& context, const DDim& dims) {
  CheckSameDataType(context.Inputs("X"));
  SCULL_ENFORCE_EQ(context.Outputs("Out").size(), context.Inputs("X").size(), "number of outputs");
  context.SetOutputDim("Out", dims);
}

void BroadcastTensorsShape(InferShapeContext& context) {
  DDim dims;
  for (const DenseTensor& input : context.Inputs("X")) dims = BroadcastShape(dims, input.dims());
  SetAllOutputs(context, dims);
}

void MeshgridShape(InferShapeContext& context) {
  DDim dims;
  for (const DenseTensor& input : context.Inputs("X")) {
    SCULL_ENFORCE_LE(input.rank(), 1, "rank of input ", dims.size());
    dims.push_back(input.numel());
  }
  SetAllOutputs(context, dims);
}

void UpgradeUnbind(OpDesc& op) { MoveSlot(op.outputs, "Out", "Y"); }

}  // namespace

// clang-format off
SCULL_PURE_OP(concat, "The tensors of X, joined along `axis`.")
    .Input("X").List()
    .Attr<int>("axis", 0).OrInput("AxisTensor").IsAxis()
    .Output("Out").OfRank(JoinedRank)
    .LayoutAgnostic()
    .Shape(ConcatShape)
    .Pir({.operands = "X, axis"});

SCULL_PURE_OP(stack, "The tensors of X, side by side along a new axis.")
    .Input("X").List()
    .Attr<int>("axis", 0)
    .Output("Y").RankOf("X", 1)
    .Shape(StackShape)
    .Pir();

SCULL_PURE_OP(split, "X cut along `axis` into `num` equal parts, or else into `sections`.")
    .Input("X")
    .Attr<int>("axis", 0).OrInput("AxisTensor").IsAxis()
    .Attr<IntList>("sections", {}).OrInput("SectionsTensorList").ForRule()
    .Attr<int>("num", 0).ForRule()
    .Output("Out").List().RankOf("X")
    .LayoutAgnostic()
    .Shape(SplitShape)
    .Pir({.operands = "X, sections, axis"})
    .Pir({.name = "split_with_num", .operands = "X, axis"});

SCULL_PURE_OP(unstack, "One tensor for each position along `axis` of X, without that axis.")
    .Input("X")
    .Attr<int>("axis", 0)
    .Attr<int>("num", 0).ForRule()
    .Output("Y").List().RankOf("X", -1)
    .Shape(UnstackShape)
    .Also("unbind")
    .Upgrade(UpgradeUnbind)
    .Pir()
    .Pir({.name = "unbind"});

SCULL_PURE_OP(broadcast_tensors, "The tensors of X, each stretched to the shape that they share.")
    .Input("X").List()
    .Output("Out").List()
    .Shape(BroadcastTensorsShape)
    .Pir();

SCULL_PURE_OP(meshgrid, "Each vector of X, stretched over a grid that has an axis for each.")
    .Input("X").List()
    .Output("Out").List()
    .Shape(MeshgridShape)
    .Pir();
// clang-format on

}  // namespace scull
