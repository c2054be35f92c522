// Ops that make a tensor from numbers.

#include "ops/tensor/creation.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <cstring>

#include "framework/core/complex_types.h"
#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

Scalar ParseNumber(const std::string& text) {
  if (int64_t integer = 0; absl::SimpleAtoi(text, &integer)) return integer;
  if (double real = 0; absl::SimpleAtod(text, &real)) return real;
  SCULL_ENFORCE(text == "True" || text == "False", "str_value '", text, "' is not a number");
  return text == "True";
}

void BatchSizeLikeShape(InferShapeContext& context) {
  const DenseTensor& input = context.InputTensor("Input");
  const int input_axis = input.dims().Axis(context.Attr<int>("input_dim_idx"));
  const bool counts_sequences = input_axis == 0 && !input.lod().empty();
  DDim dims(context.Attr<Ints>("shape"));
  dims[dims.Axis(context.Attr<int>("output_dim_idx"))] =
      counts_sequences ? std::ssize(input.lod().back()) - 1 : input.dims()[input_axis];
  for (const int64_t size : dims) SCULL_ENFORCE_GE(size, 0, "a size in 'shape'");
  context.SetOutputDim("Out", dims);
  context.SetOutputLoD("Out", {});
}

void FillLikeShape(InferShapeContext& context) {
  context.SetOutputDim("Out", context.GetInputDim("X"));
}

void VectorShape(InferShapeContext& context) {
  context.SetOutputDim("Out", {-1});
  context.SetOutputLoD("Out", {});
}

void TriangleIndicesShape(InferShapeContext& context) {
  context.SetOutputDim("out", {2, TriangleSpec(context).count});
}

void EyeShape(InferShapeContext& context) {
  const auto rows = context.Attr<int64_t>("num_rows");
  const auto columns = context.Attr<int64_t>("num_columns");
  context.SetOutputDim("Out", {rows, columns == -1 ? rows : columns});
}

void OneHotShape(InferShapeContext& context) {
  DDim dims = IndexInput(context, "X").dims();
  if (context.op().Type() == "one_hot") {
    SCULL_ENFORCE_EQ(dims.at(-1), 1, "size of the last axis of X");
    dims.erase(-1);
  }
  dims.push_back(context.Attr<int>("depth"));
  context.SetOutputDim("Out", dims);
}

void TriangleShape(InferShapeContext& context) {
  SCULL_ENFORCE_GE(context.GetInputDim("X").size(), 2, "rank of X");
  SameAsX(context);
}

// A value given as a tensor outranks both of the attributes.
void UpgradeFill(OpDesc& op) {
  if (op.inputs.contains("ValueTensor") || op.inputs.contains("value")) op.attrs.erase("str_value");
}

void UpgradeFillLike(OpDesc& op) {
  if (op.type == "fill_zeros_like" || op.type == "fill_zeros_like2") op.attrs.erase("dtype");
}

void UpgradeAssignValue(OpDesc& op) { op.RenameAttr("value", "values"); }

void UpgradeTriangleIndices(OpDesc& op) {
  op.RenameAttr("row", "rows");
  op.RenameAttr("col", "cols");
}

void FromIntArray(OpDesc& op) {
  op.attrs["shape"] = IntList{static_cast<int>(op.GetAttr("value").numbers().size())};
}

void FillWithOnes(OpDesc& op) { op.attrs["value"] = 1.0F; }
void IncludeEnd(OpDesc& op) { op.attrs["include_end"] = true; }
void KeepLower(OpDesc& op) { op.attrs["lower"] = true; }

// clang-format off
void OneHot(OpBuilder& op) {
  op.Input("X")
    .Attr<int>("depth").OrInput("depth_tensor").GreaterThan(0)
    .Attr<bool>("allow_out_of_range", false)
    .Attr<DataType>("dtype", DataType::kFloat32).ForRule()
    .Output("Out")
    .KernelTypeFrom("dtype")
    .Shape(OneHotShape);
}

void TriangleIndices(OpBuilder& op) {
  op.Attr<int>("rows").AtLeast(0)
    .Attr<int>("cols").AtLeast(0)
    .Attr<int>("offset", 0)
    .Attr<DataType>("dtype", DataType::kInt64)
    .Output("out")
    .KernelTypeFrom("dtype")
    .Shape(TriangleIndicesShape)
    .Upgrade(UpgradeTriangleIndices)
    .Pir();
}
// clang-format on

}  // namespace

void ShapeFromAttr(InferShapeContext& context) {
  context.SetOutputDim("Out", SizesFrom(context, "shape"));
}

// clang-format off
void OfBatchSize(OpBuilder& op) {
  op.Input("Input").ShapeOnly()
    .Attr<IntList>("shape")
    .Attr<int>("input_dim_idx", 0)
    .Attr<int>("output_dim_idx", 0)
    .Attr<DataType>("dtype", DataType::kFloat32)
    .Output("Out").RankOf("shape")
    .KernelTypeFrom("dtype")
    .Shape(BatchSizeLikeShape);
}
// clang-format on

FillSpec::FillSpec(const ExecutionContext& context) {
  const auto text = context.Attr<std::string>("str_value");
  value = text.empty() ? context.Attr<Scalar>("value") : ParseNumber(text);
}

// clang-format off
void ListsElements(OpBuilder& op) {
  op.Attr<std::vector<Scalar>>("values", {})
    .Attr<IntList>("bool_values", {})
    .Attr<IntList>("int8_values", {})
    .Attr<IntList>("int32_values", {})
    .Attr<LongList>("int64_values", {})
    .Attr<FloatList>("fp16_values", {})
    .Attr<FloatList>("fp32_values", {})
    .Attr<std::vector<double>>("fp64_values", {});
}
// clang-format on

void StoreElement(Scalar value, DataType dtype, void* element) {
  VisitDataType(PartTypeOf(dtype), [&]<typename T>(T) {
    const T parts[] = {value.To<T>(), ConvertElement<T>(value.imaginary)};
    std::memcpy(element, parts, SizeOf(dtype));
  });
}

std::vector<std::byte> ListedElements(const ExecutionContext& context, DataType dtype) {
  std::vector<Scalar> numbers;
  for (const char* attr : {"values", "bool_values", "int8_values", "int32_values", "int64_values",
                           "fp16_values", "fp32_values", "fp64_values"}) {
    if (numbers.empty()) numbers = context.GetAttr(attr).numbers();
  }
  std::vector<std::byte> bytes(numbers.size() * SizeOf(dtype));
  for (size_t i = 0; i < numbers.size(); ++i) {
    StoreElement(numbers[i], dtype, &bytes[i * SizeOf(dtype)]);
  }
  return bytes;
}

AssignValueSpec::AssignValueSpec(const ExecutionContext& context) {
  const OutputList outputs = context.Outputs("Out");
  const DenseTensor& out = outputs[0];
  bytes = ListedElements(context, out.dtype());
  SCULL_ENFORCE_EQ(bytes.size() / SizeOf(out.dtype()), out.numel(), "number of values");
}

TriangleSpec::TriangleSpec(const ExecutionContext& context)
    : rows(context.Attr<int>("rows")),
      columns(context.Attr<int>("cols")),
      offset(std::clamp<int64_t>(context.Attr<int>("offset"), -rows, columns)),
      is_lower(context.op().Type() == "tril_indices") {
  const int64_t all = MultiplySizes(rows, columns);
  const auto triangle = [](int64_t side) { return side > 0 ? side * (side + 1) / 2 : 0; };
  // The positions on or below a diagonal, in rows that have no end.
  const auto below = [&](int64_t diagonal) {
    return triangle(rows + diagonal) - triangle(diagonal);
  };
  const int64_t last = is_lower ? offset : offset - 1;
  const int64_t lower = below(last) - below(last - columns);
  count = is_lower ? lower : all - lower;
}

Scalar OnlyElement(const DenseTensor& tensor) {
  SCULL_ENFORCE(tensor.numel() == 1, "expected one number, got ", tensor);
  return VisitDataType(tensor.dtype(), [&]<typename T>(T) {
    using Number = std::conditional_t<std::is_class_v<T>, float, T>;
    return Scalar(ConvertElement<Number>(*static_cast<const T*>(tensor.raw_data())));
  });
}

// clang-format off
SCULL_PURE_OP(fill_constant, "A tensor whose elements are all `value`.")
    .Attr<float>("value", 0).OrInput("ValueTensor")
    .Attr<std::string>("str_value", "")
    .Attr<LongList>("shape", {}).OrInput("ShapeTensor").OrInput("ShapeTensorList")
    .Attr<DataType>("dtype", DataType::kFloat32)
    .Output("Out").RankOf("shape")
    .KernelTypeFrom("dtype")
    .Shape(ShapeFromAttr)
    .Also("empty")
    .Upgrade(UpgradeFill)
    .Pir({.name = "full", .operands = "_"})
    .Pir({.name = "full_with_tensor", .operands = "value, shape"})
    .Pir({.name = "empty", .operands = "shape"})
    .Pir({.name = "zeros"})
    .Pir({.name = "ones", .adjust = FillWithOnes});

SCULL_PURE_OP(fill_any_like, "A tensor of X's shape whose elements are all `value`.")
    .Input("X").ShapeOnly()
    .Attr<float>("value", 0)
    .Attr<DataType>("dtype", DataType::kUndefined).ForRule()
    .Output("Out").RankOf("X")
    .KernelTypeFrom("dtype")
    .Shape(FillLikeShape)
    .Also("fill_zeros_like")
    .Also("fill_zeros_like2")
    .Upgrade(UpgradeFillLike)
    .Pir({.name = "full_like", .operands = "X, value"})
    .Pir({.name = "fill", .operands = "X, value"})
    .Pir({.name = "empty_like"})
    .Pir({.name = "zeros_like"})
    .Pir({.name = "ones_like", .adjust = FillWithOnes});

SCULL_PURE_OP(fill_constant_batch_size_like, "fill_constant, with one size taken from Input.")
    .Attr<float>("value", 0)
    .Attr<std::string>("str_value", "")
    .With(OfBatchSize)
    .Pir({.name = "full_batch_size_like"});

SCULL_PURE_OP(assign_value, "A tensor whose elements are listed in an attribute.")
    .With(ListsElements)
    .Attr<IntList>("shape")
    .Attr<DataType>("dtype", DataType::kFloat32)
    .Output("Out")
    .KernelTypeFrom("dtype")
    .Shape(ShapeFromAttr)
    .Also("fill")
    .Upgrade(UpgradeAssignValue)
    .Pir({.operands = "_"})
    .Pir({.name = "full_int_array", .adjust = FromIntArray});

SCULL_PURE_OP(range, "The numbers from Start towards End, Step apart.")
    .Input("Start").OnHost()
    .Input("End").OnHost()
    .Input("Step").OnHost()
    .Attr<bool>("include_end", false)
    .Attr<DataType>("dtype", DataType::kUndefined).ForRule()
    .Output("Out").OfRank(1)
    .KernelTypeFrom("dtype")
    .Shape(VectorShape).Stepwise()
    .Pir({.name = "arange"})
    .Pir({.name = "range_v2", .adjust = IncludeEnd});

SCULL_PURE_OP(linspace, "Num evenly spaced numbers from Start to Stop.")
    .Input("Start").OnHost()
    .Input("Stop").OnHost()
    .Input("Num").OnHost()
    .Attr<DataType>("dtype", DataType::kUndefined).ForRule()
    .Output("Out").OfRank(1)
    .KernelTypeFrom("dtype")
    .Shape(VectorShape)
    .Pir();

SCULL_PURE_OP(logspace, "Base to the power of each number that linspace gives.")
    .Input("Start").OnHost()
    .Input("Stop").OnHost()
    .Input("Num").OnHost()
    .Input("Base").OnHost()
    .Attr<DataType>("dtype", DataType::kUndefined).ForRule()
    .Output("Out")
    .KernelTypeFrom("dtype")
    .Shape(VectorShape)
    .Pir();

SCULL_PURE_OP(eye, "A matrix with ones on its diagonal and zeros elsewhere.")
    .Attr<int64_t>("num_rows").AtLeast(0).ForRule()
    .Attr<int64_t>("num_columns", -1).AtLeast(-1).ForRule()
    .Attr<DataType>("dtype", DataType::kFloat32).ForRule()
    .Output("Out").OfRank(2)
    .KernelTypeFrom("dtype")
    .Shape(EyeShape)
    .Pir({.operands = "num_rows, num_columns"});

SCULL_PURE_OP(one_hot_v2, "For each index in X, `depth` zeros with a one at that index.")
    .With(OneHot)
    .Pir({.name = "one_hot", .operands = "X, depth"});

SCULL_PURE_OP(one_hot, "one_hot_v2 for indices whose last axis has size 1, which it replaces.")
    .With(OneHot);

SCULL_PURE_OP(tril_triu, "The lower or upper triangle of each matrix in X, with zeros elsewhere.")
    .Input("X")
    .Attr<int>("diagonal", 0)
    .Attr<bool>("lower", false)
    .Output("Out").RankOf("X")
    .Shape(TriangleShape)
    .Pir({.name = "tril", .adjust = KeepLower})
    .Pir({.name = "triu"});

SCULL_PURE_OP(tril_indices, "The rows, then the columns, of the positions in a lower triangle.")
    .With(TriangleIndices);

SCULL_PURE_OP(triu_indices, "The rows, then the columns, of the positions in an upper triangle.")
    .With(TriangleIndices);
// clang-format on

}  // namespace scull
