// Custom ops that use the names which published ones use. This file also builds under Paddle 2.6
// and Paddle 3, whose exported models and results are in tests/fixtures/extension.

#include "paddle/extension.h"

using paddle::DataType;
using paddle::Tensor;
using Shape = std::vector<int64_t>;

template <DataType kType>
Tensor Counter(int64_t value) {
  return paddle::full({1}, value, kType, paddle::CPUPlace());
}

// Some columns, each times its weight, of the first rows whose score is over a threshold.
std::vector<Tensor> PickRows(const Tensor& x, const Tensor& scores, int limit, float threshold,
                             const std::vector<float>& weights, const std::vector<int>& columns,
                             bool negate) {
  if (x.is_gpu() || x.is_gpu_pinned()) {
    auto results =
        PickRows(x.copy_to(paddle::CPUPlace(), true), scores.copy_to(paddle::CPUPlace(), true),
                 limit, threshold, weights, columns, negate);
    for (Tensor& result : results) result = result.copy_to(paddle::GPUPlace(), true);
    return results;
  }
  PD_CHECK(x.is_cpu());
  PD_CHECK(scores.size() == x.shape()[0], "there are ", scores.numel(), " scores for ",
           x.shape()[0], " rows");
  switch (scores.dtype()) {
    case DataType::FLOAT32:
      break;
    case DataType::FLOAT16:
    case DataType::BFLOAT16:
    case DataType::FLOAT64:
      PD_THROW("the scores must be float32");
    default:
      PD_THROW();
  }

  const int64_t count = scores.numel();
  const auto width = static_cast<int64_t>(columns.size());
  Tensor rows = paddle::empty({count, width}, x.type(), x.place());
  Tensor mask = paddle::full(scores.shape(), false, DataType::BOOL, paddle::CPUPlace());
  Tensor shifted = scores.copy_to(scores.place(), true);
  int64_t kept = 0;
  PD_DISPATCH_FLOATING_TYPES(x.type(), "pick_rows", ([&] {
                               for (int64_t row = 0; row < count && kept < limit; ++row) {
                                 if ((shifted.data<float>()[row] -= threshold) <= 0) continue;
                                 const data_t* from = x.data<data_t>() + row * x.shape()[1];
                                 data_t* to = rows.data<data_t>() + kept++ * width;
                                 for (int64_t i = 0; i < width; ++i) {
                                   to[i] = from[columns[i]] * (negate ? -weights[i] : weights[i]);
                                 }
                                 mask.data<bool>()[row] = true;
                               }
                             }));
  return {rows.slice(0, kept), mask, Counter<DataType::INT32>(kept),
          Counter<DataType::INT64>((int64_t{1} << 60) + kept)};
}

std::vector<Shape> PickRowsShapes(Shape, Shape scores, int, float, const std::vector<float>&,
                                  const std::vector<int>& columns, bool) {
  return {{-1, static_cast<int64_t>(columns.size())}, scores, {1}, {1}};
}

std::vector<DataType> PickRowsDtypes(DataType x, DataType) {
  return {x, DataType::BOOL, DataType::INT32, DataType::INT64};
}

std::vector<Tensor> PickRowsGrad(const Tensor& x, const Tensor&) { return {x}; }

PD_BUILD_OP(pick_rows)
    .Inputs({"X", "Scores"})
    .Outputs({"Rows", "Mask", "Count", "Large"})
    .Attrs({"limit: int", "threshold: float", "weights: std::vector<float>",
            "columns: std::vector<int>", "negate: bool"})
    .SetKernelFn(PD_KERNEL(PickRows))
    .SetInferShapeFn(PD_INFER_SHAPE(PickRowsShapes))
    .SetInferDtypeFn(PD_INFER_DTYPE(PickRowsDtypes));

PD_BUILD_GRAD_OP(pick_rows)
    .Inputs({"X", paddle::Grad("Rows")})
    .Outputs({paddle::Grad("X")})
    .SetKernelFn(PD_KERNEL(PickRowsGrad));

// Every op that a kernel may call, with all the results in one vector.
std::vector<Tensor> CallOps(const Tensor& x) {
  namespace ops = paddle::experimental;
  const Tensor flat = ops::reshape(x, {-1});
  const Tensor order = std::get<1>(paddle::argsort(flat, 0, true));
  Tensor mask = paddle::empty_like(flat, DataType::BOOL);
  for (int64_t i = 0; i < flat.numel(); ++i) mask.data<bool>()[i] = flat.data<float>()[i] > 0;
  Tensor copy = ops::concat({x}, 0);
  copy.data<float>()[0] = 100;

  std::vector<Tensor> parts = {
      copy,
      paddle::gather(flat, order.slice(1, 4), 0),
      ops::gather(x, paddle::zeros({2}, DataType::INT64), 1),
      std::get<0>(ops::argsort(x)),
      paddle::multiply(paddle::exp(paddle::clip(x, -0.5F, 0.75F)), x),
      ops::add(ops::sigmoid(x), ops::full_like(x, 2)),
      ops::argmax(x, 1, true, false).cast(DataType::FLOAT32),
      ops::max(x, {1}, true),
      ops::max(x),
      ops::min(ops::reshape(x, {0, -1, 1}), {0, 2}),
      ops::cumsum(x, 0, false, true, false),
      ops::cast(ops::cumsum(order), DataType::FLOAT32),
      ops::masked_select(flat, mask),
      paddle::divide(paddle::subtract(x, paddle::ones({1})), paddle::exp(x)),
      paddle::maximum(x, paddle::minimum(paddle::exp(x), ops::assign(x) * 3.0F)),
      (x + x) / 4.0F - x * x,
  };
  for (Tensor& part : parts) part = ops::reshape(part, {-1});
  return {ops::concat(parts, 0)};
}

std::vector<Shape> AnyLength(const Shape&) { return {{-1}}; }

PD_BUILD_OP(call_ops)
    .Inputs({"X"})
    .Outputs({"Out"})
    .SetKernelFn(PD_KERNEL(CallOps))
    .SetInferShapeFn(PD_INFER_SHAPE(AnyLength));

// The sum of a list, of an optional tensor, and of a number from each attribute.
std::vector<Tensor> SumAll(const std::vector<Tensor>& terms, const paddle::optional<Tensor>& bias,
                           int64_t large, const std::string& word, std::vector<int64_t> larges,
                           const std::vector<std::string>& words) {
  int64_t number = large % 1000 + static_cast<int64_t>(word.size());
  for (const int64_t value : larges) number += value % 1000;
  for (const std::string& text : words) number += text[0];
  Tensor sum = paddle::full(terms[0].shape(), number, terms[0].dtype());
  for (const Tensor& term : terms) sum = paddle::add(sum, term);
  return {bias ? paddle::add(sum, bias.get()) : sum};
}

std::vector<Shape> SumAllShape(const std::vector<Shape>& terms, const paddle::optional<Shape>&) {
  return {terms[0]};
}

std::vector<DataType> SumAllDtype(const std::vector<DataType>& terms,
                                  const paddle::optional<DataType>&) {
  return {terms[0]};
}

PD_BUILD_OP(sum_all)
    .Inputs({paddle::Vec("Terms"), paddle::Optional("Bias")})
    .Outputs({"Out"})
    .Attrs({"large: int64_t", "word: std::string", "larges: std::vector<int64_t>",
            "words: std::vector<std::string>"})
    .SetKernelFn(PD_KERNEL(SumAll))
    .SetInferShapeFn(PD_INFER_SHAPE(SumAllShape))
    .SetInferDtypeFn(PD_INFER_DTYPE(SumAllDtype));

// In place of an input that is not the first.
void AddInto(const Tensor& x, Tensor& total) {
  PD_DISPATCH_FLOATING_AND_INTEGRAL_TYPES(x.dtype(), "add_into", ([&] {
                                            for (int64_t i = 0; i < x.numel(); ++i) {
                                              total.data<data_t>()[i] += x.data<data_t>()[i];
                                            }
                                          }));
}

PD_BUILD_OP(add_into)
    .Inputs({"X", "Total"})
    .Outputs({"Out"})
    .SetInplaceMap({{"Total", "Out"}})
    .SetKernelFn(PD_KERNEL(AddInto));

// In place of a list and of an optional input, beside an ordinary output.
std::vector<Tensor> NegateAll(std::vector<Tensor>& list, paddle::optional<Tensor>& more) {
  std::vector<Tensor> all = list;
  if (more) all.push_back(*more);
  for (Tensor& x : all) {
    for (int64_t i = 0; i < x.numel(); ++i) x.data<float>()[i] *= -1;
  }
  return {paddle::full({1}, static_cast<int>(all.size()))};
}

std::vector<Shape> NegateAllShape(const std::vector<Shape>&, const paddle::optional<Shape>&) {
  return {{1}};
}

std::vector<DataType> NegateAllDtype(const std::vector<DataType>&,
                                     const paddle::optional<DataType>&) {
  return {DataType::FLOAT32};
}

PD_BUILD_OP(negate_all)
    .Inputs({paddle::Vec("List"), paddle::Optional("More")})
    .Outputs({"Count", paddle::Vec("ListOut"), paddle::Optional("MoreOut")})
    .SetInplaceMap({{paddle::Vec("List"), paddle::Vec("ListOut")},
                    {paddle::Optional("More"), paddle::Optional("MoreOut")}})
    .SetKernelFn(PD_KERNEL(NegateAll))
    .SetInferShapeFn(PD_INFER_SHAPE(NegateAllShape))
    .SetInferDtypeFn(PD_INFER_DTYPE(NegateAllDtype));

// Adds 1 to its input without saying so, and returns a copy.
std::vector<Tensor> Scribble(const Tensor& x) {
  float* elements = const_cast<float*>(x.data<float>());
  for (int64_t i = 0; i < x.numel(); ++i) elements[i] += 1;
  return {x.copy_to(x.place(), true)};
}

PD_BUILD_OP(scribble).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(Scribble));

// In the old spellings. Each step rounds to the dtype.
template <typename T>
Tensor Polynomial(const Tensor& x) {
  PD_CHECK(x.place() == paddle::PlaceType::kCPU && !(x.place() == paddle::PlaceType::kGPU));
#ifdef PADDLE_3  // It declares that constructor, but its library does not export it.
  Tensor out = paddle::empty_like(x);
#else
  Tensor out(paddle::PlaceType::kCPU, x.shape());
#endif
  Tensor alias = out;
  T* result = alias.mutable_data<T>(x.place());
  const T* in = x.data<T>();
  for (int64_t i = 0; i < x.size(); ++i) result[i] = in[i] * in[i] - in[i] + static_cast<T>(3);
  return out;
}

std::vector<Tensor> AnyPolynomial(const Tensor& x) {
  const DataType type = x.dtype();
  Tensor out;
  if (type == DataType::COMPLEX64 || type == DataType::COMPLEX128) {
    PD_DISPATCH_COMPLEX_TYPES(type, "polynomial", ([&] { out = Polynomial<data_t>(x); }));
  } else if (type == DataType::INT32 || type == DataType::INT64) {
    PD_DISPATCH_INTEGRAL_TYPES(type, "polynomial", ([&] { out = Polynomial<data_t>(x); }));
  } else {
    PD_DISPATCH_FLOATING_AND_HALF_TYPES(type, "polynomial", ([&] { out = Polynomial<data_t>(x); }));
  }
  return {out};
}

std::vector<Tensor> Unchanged(const Tensor& x) { return {x}; }

PD_BUILD_OP(polynomial).Inputs({"X"}).Outputs({"Out"}).SetKernelFn(PD_KERNEL(AnyPolynomial));

PD_BUILD_GRAD_OP(polynomial)
    .Inputs({paddle::Grad("Out")})
    .Outputs({paddle::Grad("X")})
    .SetKernelFn(PD_KERNEL(Unchanged));

PD_BUILD_DOUBLE_GRAD_OP(polynomial)
    .Inputs({paddle::Grad(paddle::Grad("X"))})
    .Outputs({paddle::Grad(paddle::Grad("Out"))})
    .SetKernelFn(PD_KERNEL(Unchanged));
