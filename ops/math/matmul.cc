#include "ops/math/matmul.h"

#include "framework/core/complex_types.h"
#include "framework/registry/op_builder.h"
#include "framework/registry/operator.h"
#include "ops/rules.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

// Multiplies X and Y as two matrices, whose rows are their axes before each split.
MatmulSpec Flattened(const DDim& x, int x_split, const DDim& y, int y_split) {
  SCULL_ENFORCE(x_split >= 0 && x_split < x.size() && y_split > 0 && y_split < y.size(),
                "cannot make matrices of ranks ", x.size(), " and ", y.size(), " at axes ", x_split,
                " and ", y_split);
  MatmulSpec spec({x.Product(0, x_split), x.Product(x_split, x.size())},
                  {y.Product(0, y_split), y.Product(y_split, y.size())}, false, false);
  spec.out = x.Slice(0, x_split);
  for (const int64_t size : y.Slice(y_split, y.size())) spec.out.push_back(size);
  return spec;
}

MatmulSpec FullyConnected(const ExecutionContext& context) {
  const DDim& x = context.GetInputDim("Input");
  DDim w = context.GetInputDim("W");
  SCULL_ENFORCE_EQ(w.size(), 2, "rank of W");
  const int64_t stored_columns = w[1];
  if (context.Attr<bool>("padding_weights")) {
    constexpr int kSpare = 4;
    SCULL_ENFORCE_GE(std::min(w[0], w[1]), kSpare, "size of a padded W");
    w = {w[0] - kSpare, w[1] - kSpare};
  }
  const bool transposed = context.Attr<bool>("transpose_weight");
  if (transposed) w = {w[1], w[0]};
  const bool was_matmul = context.Attr<std::string_view>("op_type").starts_with("matmul");
  MatmulSpec spec =
      Flattened(x, was_matmul ? x.size() - 1 : context.Attr<int>("in_num_col_dims"), w, 1);
  spec.y_stride = stored_columns;
  spec.transpose_y = transposed;
  return spec;
}

// The first version makes vectors into matrices before it transposes them.
MatmulSpec FirstVersion(const ExecutionContext& context) {
  const DDim& x = context.GetInputDim("X");
  const DDim& y = context.GetInputDim("Y");
  MatmulSpec spec(x.size() == 1 ? DDim{1, x[0]} : x, y.size() == 1 ? DDim{y[0], 1} : y,
                  context.Attr<bool>("transpose_X"), context.Attr<bool>("transpose_Y"));
  DDim& out = spec.out;
  if (x.size() == 1 && out.at(-2) == 1) out.erase(out.size() - 2);
  if (y.size() == 1 && out.at(-1) == 1) out.erase(out.size() - 1);
  spec.alpha = context.Attr<double>("alpha");
  return spec;
}

MatmulSpec SpecOf(const ExecutionContext& context) {
  const std::string& type = context.op().Type();
  if (type == "fc") return FullyConnected(context);
  if (type == "matmul") return FirstVersion(context);
  const DDim& x = context.GetInputDim("X");
  const DDim& y = context.GetInputDim("Y");
  if (type == "mul") {
    return Flattened(x, context.Attr<int>("x_num_col_dims"), y,
                     context.Attr<int>("y_num_col_dims"));
  }
  if (type == "addmm") {
    MatmulSpec spec(x, y, false, false);
    spec.alpha = context.Attr<double>("Alpha");
    return spec;
  }
  return {x, y, context.Attr<bool>("trans_x"), context.Attr<bool>("trans_y")};
}

void ProductRule(InferShapeContext& context) {
  context.SetOutputDim("Out", MatmulSpec(context).out, PromotedTypeOf(context));
}

double ProductFlops(const ExecutionContext& context) {
  const MatmulSpec spec(context);
  return 2.0 * static_cast<double>(spec.out.Product()) * static_cast<double>(spec.depth);
}

void Product(OpBuilder& op) {
  op.Input("X").Input("Y").Output("Out").Shape(ProductRule).Flops(ProductFlops).Inexact();
  op.OfType([](const TypeContext& c) {
    const ValueType x = c.Input("X"), y = c.Input("Y");
    const bool is_complex = IsComplex(x.dtype) || IsComplex(y.dtype);
    return is_complex ? PromotedOrUnknown(x.dtype, y.dtype) : TypeOfEither(x, y);
  });
  op.OfRank(RankOfProduct);
}

// Of an input whose leading axes, as many as `attr` says, are kept, times a matrix.
int RankOfFlattened(const TypeContext& context, const char* attr) {
  const Attribute* leading = context.FixedAttr(attr);
  const bool is_sound = leading && leading->As<int>() > 0 && leading->As<int>() < DDim::kMaxRank;
  return is_sound ? leading->As<int>() + 1 : ValueType::kUnknownRank;
}

int MulRank(const TypeContext& context) {
  const bool is_matrix = context.Input("Y").rank == 2;
  return is_matrix ? RankOfFlattened(context, "x_num_col_dims") : ValueType::kUnknownRank;
}

int FcRank(const TypeContext& context) {
  const Attribute* origin = context.FixedAttr("op_type");
  if (!origin) return ValueType::kUnknownRank;
  const bool was_matmul = origin->As<std::string_view>().starts_with("matmul");
  return was_matmul ? context.Input("Input").rank : RankOfFlattened(context, "in_num_col_dims");
}

void FcRule(InferShapeContext& context) {
  const MatmulSpec spec(context);
  if (context.HasInput("Bias") && context.InputTensor("Bias").numel() != 1) {
    SCULL_ENFORCE_EQ(context.InputTensor("Bias").numel(), spec.columns, "size of Bias");
  }
  context.SetOutputDim("Out", spec.out);
}

// Paddle 3 exports a Linear layer as one op when it is built for a GPU.
void OnLastAxis(OpDesc& op) { op.attrs["op_type"] = "matmul_v2"; }

void AddmmRule(InferShapeContext& context) {
  const DDim out = MatmulSpec(context).out;
  CheckBroadcastsTo(context, "Input", out);
  context.SetOutputDim("Out", out);
}

void ChainRule(InferShapeContext& context) {
  const InputList factors = context.Inputs("X");
  DDim out = factors[0].dims();
  for (size_t i = 1; i < factors.size(); ++i) {
    out = MatmulSpec(out, factors[i].dims(), false, false).out;
  }
  context.SetOutputDim("Out", out);
}

void DotRule(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  SCULL_ENFORCE(x == context.GetInputDim("Y"), "X and Y differ in shape");
  context.SetOutputDim("Out", x.Slice(0, x.Axis(-1)));
}

void BilinearRule(InferShapeContext& context) {
  const DDim& x = context.GetInputDim("X");
  const DDim& y = context.GetInputDim("Y");
  const DDim& weight = context.GetInputDim("Weight");
  SCULL_ENFORCE(x.size() == 2 && y.size() == 2 && weight.size() == 3,
                "X, Y and Weight need ranks 2, 2 and 3");
  SCULL_ENFORCE_EQ(y[0], x[0], "rows of Y");
  SCULL_ENFORCE_EQ(weight[1], x[1], "axis 1 of Weight");
  SCULL_ENFORCE_EQ(weight[2], y[1], "axis 2 of Weight");
  if (context.HasInput("Bias")) {
    SCULL_ENFORCE_EQ(context.InputTensor("Bias").numel(), weight[0], "size of Bias");
  }
  context.SetOutputDim("Out", {x[0], weight[0]});
}

}  // namespace

MatmulSpec::MatmulSpec(const ExecutionContext& context) : MatmulSpec(SpecOf(context)) {}

MatmulSpec::MatmulSpec(const DDim& x, const DDim& y, bool x_is_transposed, bool y_is_transposed)
    : transpose_x(x_is_transposed && x.size() > 1), transpose_y(y_is_transposed && y.size() > 1) {
  SCULL_ENFORCE(!x.empty() && !y.empty(), "a 0-d tensor is not a matrix");
  const DDim left = x.size() == 1 ? DDim{1, x[0]} : x;
  const DDim right = y.size() == 1 ? DDim{y[0], 1} : y;
  rows = left.at(transpose_x ? -1 : -2);
  depth = left.at(transpose_x ? -2 : -1);
  columns = right.at(transpose_y ? -2 : -1);
  SCULL_ENFORCE_EQ(right.at(transpose_y ? -1 : -2), depth, "inner size of the second matrix");
  x_stride = left.at(-1);
  y_stride = right.at(-1);

  x_batch = left.Slice(0, left.size() - 2);
  y_batch = right.Slice(0, right.size() - 2);
  out = batch = BroadcastShape(x_batch, y_batch);
  if (x.size() > 1) out.push_back(rows);
  if (y.size() > 1) out.push_back(columns);

  if (y_batch.Product() == 1 && !transpose_x) {
    rows = left.Product(0, left.size() - 1);
    x_batch = y_batch = batch = DDim();
  }
}

// clang-format off
SCULL_PURE_OP(matmul_v2, "The matrix product, whose leading axes broadcast as in NumPy.")
    .With(Product)
    .Attr<bool>("trans_x", false)
    .Attr<bool>("trans_y", false)
    .Also("bmm").Also("mv").Upgrade([](OpDesc& op) { MoveSlot(op.inputs, "Vec", "Y"); })
    .Pir({.name = "matmul", .renamed = "transpose_x=trans_x, transpose_y=trans_y"})
    .Pir({.name = "bmm"})
    .Pir({.name = "mv"});

SCULL_PURE_OP(matmul, "The matrix product, times alpha.")
    .With(Product)
    .Attr<bool>("transpose_X", false)
    .Attr<bool>("transpose_Y", false)
    .Attr<float>("alpha", 1)
    .Pir({.name = "legacy_matmul", .renamed = "transpose_x=transpose_X, transpose_y=transpose_Y"});

SCULL_PURE_OP(mul, "The product of X and Y, each flattened to a matrix.")
    .With(Product).OfRank(MulRank)
    .Attr<int>("x_num_col_dims", 1)
    .Attr<int>("y_num_col_dims", 1)
    .Pir({.name = "matmul_with_flatten"});

SCULL_PURE_OP(fc, "Input, flattened to a matrix, times W, plus Bias, through an activation.")
    .Input("Input")
    .Input("W")
    .Input("Bias").Optional()
    .Attr<int>("in_num_col_dims", 1)
    .Attr<std::string>("activation_type", "").OneOf({"", "relu", "relu6"})
    .Attr<float>("alpha", 6)  // the ceiling of relu6
    .Attr<std::string>("op_type", "")
    .Attr<bool>("padding_weights", false)
    .Attr<bool>("transpose_weight", false)
    .Output("Out").TypeOf("W").OfRank(FcRank)
    .Shape(FcRule)
    .Flops(ProductFlops)
    .Pir()
    .Pir({.name = "linear_v2", .adjust = OnLastAxis});

SCULL_PURE_OP(addmm, "Beta * Input + Alpha * the matrix product of X and Y.")
    .Input("Input")
    .With(Product)
    .Attr<float>("Alpha", 1)
    .Attr<float>("Beta", 1)
    .Shape(AddmmRule)
    .Pir({.renamed = "alpha=Alpha, beta=Beta"})
    .Pir({.name = "baddbmm", .renamed = "alpha=Alpha, beta=Beta"});

SCULL_PURE_OP(multi_dot, "The product of several matrices, from left to right.")
    .Input("X").List()
    .Output("Out")
    .Shape(ChainRule)
    .Pir();

SCULL_PURE_OP(dot, "The sum of X * Y along the last axis.")
    .Input("X")
    .Input("Y")
    .Output("Out")
    .Shape(DotRule)
    .Pir();

SCULL_PURE_OP(bilinear_tensor_product, "Out[n, k] = X[n] * Weight[k] * Y[n] + Bias[k].")
    .Input("X")
    .Input("Y")
    .Input("Weight")
    .Input("Bias").Optional()
    .Output("Out").OfRank(2)
    .Shape(BilinearRule)
    .Pir({.name = "bilinear"});
// clang-format on

}  // namespace scull
