#pragma once

// Part of paddle/extension.h: the ops that a kernel may call.

#include "tensor.h"

namespace paddle {
namespace scull_glue {

// One call of a built-in op. It runs where its first input lies.
class BuiltIn {
 public:
  explicit BuiltIn(const char* type) : type_(type) {}

  BuiltIn& Input(const char* slot, const Tensor& tensor) {
    if (place_ == Place()) place_ = tensor.place();
    inputs_.push_back({slot, &tensor.get()});
    return *this;
  }
  // Scull converts it to the attribute's own type, be that one number or a list.
  BuiltIn& Attr(const char* name, const IntArray& values) {
    const IntArray& kept = values_.emplace_back(values);
    const auto count = static_cast<size_t>(kept.size());
    attrs_.push_back({name, SCULL_ATTR_LONGS, count, kept.data(), nullptr, nullptr, nullptr});
    return *this;
  }

  template <typename... Slots>
  std::array<Tensor, sizeof...(Slots)> Outputs(Slots... slots) const {
    scull_op_argument outputs[] = {{slots, nullptr}...};
    const ScullsTurn turn;
    Check(turn.call(),
          api->call_op(turn.call(), KindOf(place_), type_, inputs_.data(), inputs_.size(),
                       attrs_.data(), attrs_.size(), outputs, sizeof...(Slots)));
    std::array<Tensor, sizeof...(Slots)> results;
    for (size_t i = 0; i < results.size(); ++i) results[i] = Tensor(Reference(outputs[i].tensor));
    return results;
  }
  Tensor Out() const { return Outputs("Out")[0]; }

 private:
  const char* type_;
  Place place_;
  std::vector<scull_op_argument> inputs_;
  std::vector<scull_op_attr> attrs_;
  std::list<IntArray> values_;
};

// Scull computes halves in float32.
inline bool IsHalf(const Tensor& x) {
  return x.dtype() == DataType::FLOAT16 || x.dtype() == DataType::BFLOAT16;
}

inline Tensor Wide(const Tensor& x) { return IsHalf(x) ? x.cast(DataType::FLOAT32) : x; }

inline Tensor Narrowed(const Tensor& result, const Tensor& x) {
  return IsHalf(x) ? result.cast(x.dtype()) : result;
}

inline Tensor Unary(const char* type, const Tensor& x) {
  return Narrowed(BuiltIn(type).Input("X", Wide(x)).Out(), x);
}

inline Tensor Binary(const char* type, const Tensor& x, const Tensor& y) {
  return Narrowed(BuiltIn(type).Input("X", Wide(x)).Input("Y", Wide(y)).Out(), x);
}

inline Tensor Reduce(const char* type, const Tensor& x, const IntArray& axes, bool keepdim) {
  return Narrowed(BuiltIn(type)
                      .Input("X", Wide(x))
                      .Attr("dim", axes)
                      .Attr("keep_dim", {keepdim})
                      .Attr("reduce_all", {axes.size() == 0})
                      .Out(),
                  x);
}

}  // namespace scull_glue

inline Tensor Tensor::cast(DataType dtype) const {
  return scull_glue::BuiltIn("cast")
      .Input("X", *this)
      .Attr("out_dtype", {static_cast<int>(dtype)})
      .Out();
}

inline namespace experimental {

using paddle::DataType;
using paddle::IntArray;
using paddle::Scalar;
using paddle::Tensor;

inline Tensor empty(const IntArray& shape, DataType dtype = DataType::FLOAT32,
                    const Place& place = CPUPlace()) {
  return Tensor(scull_glue::Allocate(shape, dtype, place));
}

inline Tensor empty_like(const Tensor& x, DataType dtype = DataType::UNDEFINED,
                         const Place& place = {}) {
  return empty(x.dims(), dtype == DataType::UNDEFINED ? x.dtype() : dtype,
               place == Place() ? x.place() : place);
}

inline Tensor full(const IntArray& shape, const Scalar& value, DataType dtype = DataType::FLOAT32,
                   const Place& place = CPUPlace()) {
  Tensor result = empty(shape, dtype, place);
  if (result.numel() == 0) return result;
  if (!result.is_cpu()) {
    const Tensor one = full({}, value, dtype).copy_to(place, true);
    if (shape.size() == 0) return one;
    result.reset();
    return scull_glue::BuiltIn("expand_v2").Input("X", one).Attr("shape", shape).Out();
  }
  scull_glue::Visit(dtype, [&](auto zero, const char*) {
    using T = decltype(zero);
    std::fill_n(static_cast<T*>(result.data()), result.numel(), value.to<T>());
  });
  return result;
}

inline Tensor full_like(const Tensor& x, const Scalar& value, DataType dtype = DataType::UNDEFINED,
                        const Place& place = {}) {
  return full(x.dims(), value, dtype == DataType::UNDEFINED ? x.dtype() : dtype,
              place == Place() ? x.place() : place);
}

inline Tensor zeros(const IntArray& shape, DataType dtype = DataType::FLOAT32,
                    const Place& place = CPUPlace()) {
  return full(shape, 0, dtype, place);
}

inline Tensor ones(const IntArray& shape, DataType dtype = DataType::FLOAT32,
                   const Place& place = CPUPlace()) {
  return full(shape, 1, dtype, place);
}

inline Tensor cast(const Tensor& x, DataType dtype) { return x.cast(dtype); }
inline Tensor assign(const Tensor& x) { return x.copy_to(x.place(), true); }

// As in Paddle, the result has the elements of `x`, not a copy.
inline Tensor reshape(const Tensor& x, const IntArray& shape) {
  std::vector<int64_t> sizes = shape.GetData();
  int64_t left = x.numel();
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (sizes[axis] == 0 && x.numel() > 0 && axis < x.dims().size()) sizes[axis] = x.dims()[axis];
    if (sizes[axis] > 0) left /= sizes[axis];
  }
  if (const auto free = std::find(sizes.begin(), sizes.end(), -1); free != sizes.end())
    *free = left;
  Tensor result(scull_glue::View(x.get(), 0, sizes));
  if (result.numel() != x.numel()) {
    scull_glue::Throw("cannot reshape ", x.numel(), " elements to ", result.numel());
  }
  return result;
}

inline Tensor exp(const Tensor& x) { return scull_glue::Unary("exp", x); }
inline Tensor sigmoid(const Tensor& x) { return scull_glue::Unary("sigmoid", x); }

#define SCULL_BINARY(name, type) \
  inline Tensor name(const Tensor& x, const Tensor& y) { return scull_glue::Binary(type, x, y); }
SCULL_BINARY(add, "elementwise_add")
SCULL_BINARY(subtract, "elementwise_sub")
SCULL_BINARY(multiply, "elementwise_mul")
SCULL_BINARY(divide, "elementwise_div")
SCULL_BINARY(maximum, "elementwise_max")
SCULL_BINARY(minimum, "elementwise_min")
#undef SCULL_BINARY

// The op of that name would round its bounds to float32.
inline Tensor clip(const Tensor& x, const Scalar& min, const Scalar& max) {
  const Tensor low = full({}, min, x.dtype(), x.place());
  return minimum(maximum(x, low), full({}, max, x.dtype(), x.place()));
}

inline Tensor max(const Tensor& x, const IntArray& axis = {}, bool keepdim = false) {
  return scull_glue::Reduce("reduce_max", x, axis, keepdim);
}

inline Tensor min(const Tensor& x, const IntArray& axis = {}, bool keepdim = false) {
  return scull_glue::Reduce("reduce_min", x, axis, keepdim);
}

inline Tensor argmax(const Tensor& x, const Scalar& axis, bool keepdims = false,
                     bool flatten = false, DataType dtype = DataType::INT64) {
  return scull_glue::BuiltIn("arg_max")
      .Input("X", scull_glue::Wide(x))
      .Attr("axis", {axis.to<int64_t>()})
      .Attr("keepdims", {keepdims})
      .Attr("flatten", {flatten})
      .Attr("dtype", {static_cast<int>(dtype)})
      .Out();
}

// The sorted elements, and where each was.
inline std::tuple<Tensor, Tensor> argsort(const Tensor& x, int axis = -1, bool descending = false,
                                          bool stable = false) {
  const auto [sorted, indices] = scull_glue::BuiltIn("argsort")
                                     .Input("X", scull_glue::Wide(x))
                                     .Attr("axis", {axis})
                                     .Attr("descending", {descending})
                                     .Attr("stable", {stable})
                                     .Outputs("Out", "Indices");
  return {scull_glue::Narrowed(sorted, x), indices};
}

inline Tensor cumsum(const Tensor& x, const Scalar& axis = -1, bool flatten = false,
                     bool exclusive = false, bool reverse = false) {
  return scull_glue::Narrowed(scull_glue::BuiltIn("cumsum")
                                  .Input("X", scull_glue::Wide(x))
                                  .Attr("axis", {axis.to<int64_t>()})
                                  .Attr("flatten", {flatten})
                                  .Attr("exclusive", {exclusive})
                                  .Attr("reverse", {reverse})
                                  .Out(),
                              x);
}

inline Tensor gather(const Tensor& x, const Tensor& index, const Scalar& axis = 0) {
  return scull_glue::BuiltIn("gather")
      .Input("X", x)
      .Input("Index", index)
      .Attr("axis", {axis.to<int64_t>()})
      .Out();
}

inline Tensor concat(const std::vector<Tensor>& x, const Scalar& axis = 0) {
  scull_glue::BuiltIn op("concat");
  for (const Tensor& part : x) op.Input("X", part);
  return op.Attr("axis", {axis.to<int64_t>()}).Out();
}

inline Tensor masked_select(const Tensor& x, const Tensor& mask) {
  return scull_glue::BuiltIn("masked_select").Input("X", x).Input("Mask", mask).Outputs("Y")[0];
}

}  // namespace experimental

#define SCULL_OPERATOR(symbol, name)                                                     \
  inline Tensor operator symbol(const Tensor& x, const Tensor& y) { return name(x, y); } \
  inline Tensor operator symbol(const Tensor& x, const Scalar& y) {                      \
    return name(x, full({}, y, x.dtype(), x.place()));                                   \
  }                                                                                      \
  inline Tensor operator symbol(const Scalar& x, const Tensor& y) {                      \
    return name(full({}, x, y.dtype(), y.place()), y);                                   \
  }
SCULL_OPERATOR(+, add)
SCULL_OPERATOR(-, subtract)
SCULL_OPERATOR(*, multiply)
SCULL_OPERATOR(/, divide)
#undef SCULL_OPERATOR

}  // namespace paddle
