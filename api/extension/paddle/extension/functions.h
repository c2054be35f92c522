#pragma once

// Part of paddle/extension.h: how a source's kernel, shape function and dtype function get their
// arguments from the table, and how their results go back.

#include "tensor.h"

namespace paddle {
namespace scull_glue {

struct Op;
struct KernelFunction {
  void (*run)(const Op&, scull_call*) = nullptr;
};
struct ShapeFunction {
  void (*run)(const Op&, scull_call*) = nullptr;
};
struct DtypeFunction {
  void (*run)(const Op&, scull_call*) = nullptr;
};

struct Slot {
  std::string name;
  bool is_list;
  bool is_optional;
  int in_place = -1;  // the slot on the other side that is the same tensor
};

// What PD_BUILD_OP says.
struct Op {
  const char* type;
  const char* file;
  int line;
  bool only_reads_inputs;
  std::vector<Slot> inputs = {};
  std::vector<Slot> outputs = {};
  std::vector<std::string> attrs = {};
  std::unordered_map<std::string, std::string> in_place = {};
  KernelFunction kernel = {};
  ShapeFunction shapes = {};
  DtypeFunction dtypes = {};
  bool is_declared = false;
  bool has_cuda_kernel = false;
};

using Shape = std::vector<int64_t>;

template <typename T>
struct Tag {};

inline Tensor Describe(const scull_op_tensor& input, Tag<Tensor>) {
  api->retain(&input);
  return Tensor(Reference(&input));
}
inline Shape Describe(const scull_op_tensor& input, Tag<Shape>) {
  return {input.dims, input.dims + input.rank};
}
inline DataType Describe(const scull_op_tensor& input, Tag<DataType>) {
  return static_cast<DataType>(input.dtype);
}

template <typename T>
T ValueAt(const scull_op_attr& attr, size_t i) {
  if constexpr (std::is_same_v<T, std::string>) {
    if (attr.strings && i < attr.count) return {attr.strings[i], attr.lengths[i]};
  } else {
    if (attr.ints && i < attr.count) return static_cast<T>(attr.ints[i]);
    if (attr.reals && i < attr.count && std::is_floating_point_v<T>) {
      return static_cast<T>(attr.reals[i]);
    }
  }
  Throw("the parameter for attribute '", attr.name, "' has another type than is declared");
}

template <typename T>
T ValueOf(const scull_op_attr& attr, Tag<T>) {
  return ValueAt<T>(attr, attr.count == 1 ? 0 : attr.count);
}

template <typename T>
std::vector<T> ValueOf(const scull_op_attr& attr, Tag<std::vector<T>>) {
  std::vector<T> values(attr.count);
  for (size_t i = 0; i < attr.count; ++i) values[i] = ValueAt<T>(attr, i);
  return values;
}

// Hands out a function's arguments in order. An input is an Item: a Tensor, a Shape or a DataType.
template <typename Item>
class Arguments {
 public:
  Arguments(const Op& op, scull_call* call) : op_(op), call_(call) {}

  Item Next(Tag<Item>) {
    if constexpr (std::is_same_v<Item, Shape>) {
      if (input_ == op_.inputs.size()) return NextAttr<Shape>();
    }
    const int slot = NextInput(false);
    if (op_.inputs[slot].is_optional && api->input_count(call_, slot) == 0) return Absent();
    return At(slot, 0);
  }
  std::vector<Item> Next(Tag<std::vector<Item>>) {
    const int slot = NextInput(true);
    std::vector<Item> items;
    for (int i = 0; i < api->input_count(call_, slot); ++i) items.push_back(At(slot, i));
    return items;
  }
  template <typename T>
  optional<T> Next(Tag<optional<T>>) {
    const bool is_given = api->input_count(call_, static_cast<int32_t>(input_)) > 0;
    T value = Next(Tag<T>());
    return is_given ? optional<T>(std::move(value)) : optional<T>();
  }
  template <typename T>
  T Next(Tag<T>) {
    return NextAttr<T>();
  }

  // The old way to return: through pointers.
  Tensor* Next(Tag<Tensor*>) { return NextOutput(1)[0]; }
  std::vector<Tensor*> Next(Tag<std::vector<Tensor*>>) {
    return NextOutput(api->output_count(call_, static_cast<int32_t>(output_)));
  }
  std::list<Tensor>& pointed_to() { return pointed_to_; }

 private:
  static Item Absent() {
    if constexpr (std::is_same_v<Item, DataType>) {
      return DataType::UNDEFINED;
    } else {
      return {};
    }
  }

  Item At(int slot, int index) const {
    return Describe(*Checked(call_, api->input(call_, slot, index)), Tag<Item>());
  }

  int NextInput(bool is_list) {
    if (input_ == op_.inputs.size()) Throw("a function takes more inputs than are declared");
    if (op_.inputs[input_].is_list != is_list) {
      Throw("the parameter for input '", op_.inputs[input_].name, "' must ", is_list ? "not " : "",
            "be a list");
    }
    return static_cast<int>(input_++);
  }

  template <typename T>
  T NextAttr() {
    return ValueOf(*Checked(call_, api->attr(call_, attr_++)), Tag<T>());
  }

  std::vector<Tensor*> NextOutput(int count) {
    if (output_ == op_.outputs.size()) Throw("the kernel takes more outputs than are declared");
    const int input = op_.outputs[output_++].in_place;
    std::vector<Tensor*> pointers;
    for (int i = 0; i < count; ++i) {
      const bool is_in_place = i < api->input_count(call_, input);
      pointers.push_back(&pointed_to_.emplace_back(is_in_place ? At(input, i) : Tensor()));
    }
    return pointers;
  }

  const Op& op_;
  scull_call* call_;
  size_t input_ = 0;
  int32_t attr_ = 0;
  size_t output_ = 0;
  std::list<Tensor> pointed_to_;
};

// Calls `use(slot, index, result)`. A function may leave out the outputs that are in place.
template <typename Results, typename Use>
void ForEachResult(const Op& op, scull_call* call, const Results& results, const char* function,
                   const char* things, const Use& use) {
  const int slots = static_cast<int>(op.outputs.size());
  const auto count = [&](int slot) {
    return op.outputs[slot].is_list ? api->output_count(call, slot) : 1;
  };
  size_t all = 0;
  size_t plain = 0;
  for (int slot = 0; slot < slots; ++slot) {
    all += count(slot);
    if (op.outputs[slot].in_place < 0) plain += count(slot);
  }
  if (results.size() != all && results.size() != plain) {
    Throw("the ", function, " returned ", results.size(), " ", things, ", but must return ", plain);
  }
  auto result = results.begin();
  for (int slot = 0; slot < slots; ++slot) {
    if (op.outputs[slot].in_place >= 0 && results.size() != all) continue;
    for (int i = 0; i < count(slot); ++i) use(slot, i, *result++);
  }
}

inline void SetOutput(scull_call* call, int slot, int index, const Tensor& tensor) {
  if (!tensor.defined() || api->set_output(call, slot, index, tensor.handle()) == 0) return;
  // Published ops declare int64 for indices that they give as int32, and Paddle lets them.
  if (tensor.dtype() == DataType::INT32 &&
      api->set_output(call, slot, index, tensor.cast(DataType::INT64).handle()) == 0) {
    return;
  }
  Check(call, api->set_output(call, slot, index, tensor.handle()));
}

template <typename Tensors>
void SetOutputs(const Op& op, scull_call* call, const Tensors& tensors) {
  ForEachResult(op, call, tensors, "kernel", "tensors",
                [&](int slot, int i, const Tensor& tensor) { SetOutput(call, slot, i, tensor); });
}

// A kernel may have assigned another tensor to a parameter that is in place.
class InPlaceOutputs {
 public:
  InPlaceOutputs(const Op& op, scull_call* call) : op_(op), call_(call) {}

  void Take(const Tensor& tensor) { Take(std::vector{tensor}); }
  void Take(const std::vector<Tensor>& tensors) {
    const int output = op_.inputs[input_++].in_place;
    const int count = std::min(static_cast<int>(tensors.size()), api->output_count(call_, output));
    for (int i = 0; i < count; ++i) SetOutput(call_, output, i, tensors[i]);
  }
  template <typename T>
  void Take(const optional<T>& tensors) {
    Take(tensors.value_or(T()));
  }
  template <typename Other>
  void Take(const Other&) {}

 private:
  const Op& op_;
  scull_call* call_;
  size_t input_ = 0;
};

template <typename Item, typename Result, typename... Parameters>
auto ArgumentsFor(Result (*)(Parameters...), [[maybe_unused]] Arguments<Item>& source) {
  return std::tuple<std::decay_t<Parameters>...>{source.Next(Tag<std::decay_t<Parameters>>())...};
}

template <auto kFunction>
void RunKernel(const Op& op, scull_call* call) {
  Arguments<Tensor> source(op, call);
  auto arguments = ArgumentsFor(kFunction, source);
  const auto set_in_place_outputs = [&] {
    if (op.in_place.empty()) return;
    InPlaceOutputs outputs(op, call);
    std::apply([&](const auto&... argument) { (outputs.Take(argument), ...); }, arguments);
  };
  if constexpr (std::is_void_v<decltype(std::apply(kFunction, arguments))>) {
    std::apply(kFunction, arguments);
    set_in_place_outputs();
    SetOutputs(op, call, source.pointed_to());
  } else {
    const std::vector<Tensor> results = std::apply(kFunction, arguments);
    set_in_place_outputs();
    SetOutputs(op, call, results);
  }
}

// How long a list of outputs is, a rule cannot always know. Paddle does not ask it to.
inline bool HasListOutput(const Op& op) {
  return std::any_of(op.outputs.begin(), op.outputs.end(), [](auto& slot) { return slot.is_list; });
}

// As in Paddle, the kernel is not held to these shapes.
inline void SetShapes(const Op& op, scull_call* call, const std::vector<Shape>& shapes) {
  if (HasListOutput(op)) return;
  ForEachResult(op, call, shapes, "shape function", "shapes", [&](int slot, int i, Shape shape) {
    for (int64_t& size : shape) size = std::max<int64_t>(size, -1);
    Check(call,
          api->set_output_shape(call, slot, i, static_cast<int32_t>(shape.size()), shape.data()));
  });
}

inline void SetDtypes(const Op& op, scull_call* call, const std::vector<DataType>& dtypes) {
  if (HasListOutput(op)) return;
  ForEachResult(op, call, dtypes, "dtype function", "dtypes", [&](int slot, int, DataType dtype) {
    Check(call, api->set_output_dtype(call, slot, static_cast<int32_t>(dtype)));
  });
}

template <auto kFunction>
void InferShapes(const Op& op, scull_call* call) {
  Arguments<Shape> source(op, call);
  auto arguments = ArgumentsFor(kFunction, source);
  SetShapes(op, call, std::apply(kFunction, arguments));
}

template <auto kFunction>
void InferDtypes(const Op& op, scull_call* call) {
  Arguments<DataType> source(op, call);
  auto arguments = ArgumentsFor(kFunction, source);
  SetDtypes(op, call, std::apply(kFunction, arguments));
}

}  // namespace scull_glue
}  // namespace paddle

#define SCULL_WRAP(Kind, Run, ...) \
  (::paddle::scull_glue::Kind{::paddle::scull_glue::Run<&__VA_ARGS__>})
#define PD_KERNEL(...) SCULL_WRAP(KernelFunction, RunKernel, __VA_ARGS__)
#define PD_INFER_SHAPE(...) SCULL_WRAP(ShapeFunction, InferShapes, __VA_ARGS__)
#define PD_INFER_DTYPE(...) SCULL_WRAP(DtypeFunction, InferDtypes, __VA_ARGS__)
