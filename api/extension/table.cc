// The boundary: each function of the table checks what it was given, and lets no exception out.

#include "api/extension/table.h"

#include "api/extension/call_op.h"
#include "api/extension/declarations.h"
#include "framework/core/device_queue.h"

namespace scull::plugins {
namespace {

using Stage = Call::Stage;
using Tensor = const scull_op_tensor*;

template <auto kMember, typename... Arguments>
void Declare(scull_plugin* plugin, Arguments... arguments) {
  auto& declarations = static_cast<Declarations&>(*plugin);
  try {
    (declarations.*kMember)(arguments...);
  } catch (...) {
    declarations.NoteMistake();
  }
}

Call& CallOf(scull_call* call) { return static_cast<Call&>(*call); }

// What `body` returns, or NULL if it throws. For a body that returns nothing, a status.
template <typename Body>
auto Attempt(scull_call* call, const Body& body) {
  constexpr bool kGivesStatus = std::is_void_v<decltype(body())>;
  try {
    if constexpr (kGivesStatus) {
      body();
      return 0;
    } else {
      return body();
    }
  } catch (...) {
    if (call) CallOf(call).NoteError();
  }
  if constexpr (kGivesStatus) {
    return 1;
  } else {
    return decltype(body()){};
  }
}

template <typename Kind>
Kind& In(Stage first, Stage last, scull_call* call, const char* function) {
  CallOf(call).RequireStage(first, last, function);
  return static_cast<Kind&>(*call);
}

KernelCall& InKernel(scull_call* call, const char* function) {
  return In<KernelCall>(Stage::kPrepare, Stage::kCompute, call, function);
}

KernelCall& InCompute(scull_call* call, const char* function) {
  return In<KernelCall>(Stage::kCompute, Stage::kCompute, call, function);
}

template <typename T>
std::span<T> ListOf(T* first, size_t count) {
  SCULL_ENFORCE(first || count == 0, "a list of ", count, " is NULL");
  return {first, count};
}

int refuse(scull_plugin* plugin, const char* message) {
  Declare<&Declarations::Refuse>(plugin, message);
  return 1;
}

int fail(scull_call* call, const char* message) {
  CallOf(call).FailLater(message);
  return 1;
}

const scull_op_attr* attr(scull_call* call, int32_t index) {
  return Attempt(call, [&] { return CallOf(call).Attr(index); });
}

Tensor input(scull_call* call, int32_t slot, int32_t index) {
  return Attempt(call, [&] { return CallOf(call).Input(slot, index); });
}

int set_output_dtype(scull_call* call, int32_t slot, int32_t dtype) {
  return Attempt(call, [&] {
    In<DtypeRuleCall>(Stage::kDtypeRule, Stage::kDtypeRule, call, "set_output_dtype")
        .SetOutputDtype(slot, dtype);
  });
}

int set_output_shape(scull_call* call, int32_t slot, int32_t index, int32_t rank,
                     const int64_t* dims) {
  return Attempt(call, [&] {
    In<ShapeRuleCall>(Stage::kShapeRule, Stage::kShapeRule, call, "set_output_shape")
        .SetOutputShape(slot, index, ShapeOf(rank, dims));
  });
}

Tensor allocate_output(scull_call* call, int32_t slot, int32_t index, int32_t dtype, int32_t rank,
                       const int64_t* dims) {
  return Attempt(call, [&] {
    return InCompute(call, "allocate_output")
        .AllocateOutput(slot, index, dtype, ShapeOf(rank, dims));
  });
}

int set_output(scull_call* call, int32_t slot, int32_t index, Tensor tensor) {
  return Attempt(call, [&] {
    InCompute(call, "set_output").SetOutput(slot, index, Handle::TensorOf(tensor));
  });
}

void** state(scull_call* call) {
  return Attempt(call, [&] { return InKernel(call, "state").state(); });
}

int input_is_constant(scull_call* call, int32_t slot) {
  return Attempt(call, [&] { return InKernel(call, "input_is_constant").IsConstant(slot); });
}

Tensor allocate(scull_call* call, const char* place, int32_t dtype, int32_t rank,
                const int64_t* dims) {
  return Attempt(call, [&] {
    return InKernel(call, "allocate").Allocate(place, dtype, ShapeOf(rank, dims)).release();
  });
}

Tensor copy(scull_call* call, const char* place, Tensor tensor) {
  return Attempt(
      call, [&] { return InKernel(call, "copy").Copy(place, Handle::TensorOf(tensor)).release(); });
}

Tensor view(scull_call* call, Tensor tensor, int64_t first, int32_t rank, const int64_t* dims) {
  return Attempt(call, [&] {
    DenseTensor part(DataType::kUndefined, ShapeOf(rank, dims));
    part.ShareBufferWith(Handle::TensorOf(tensor), first);
    return Handle::Of(part).release();
  });
}

int call_op(scull_call* call, const char* place, const char* type, const scull_op_argument* inputs,
            size_t input_count, const scull_op_attr* attrs, size_t attr_count,
            scull_op_argument* outputs, size_t output_count) {
  return Attempt(call, [&] {
    CallOp(InKernel(call, "call_op"), place, TextOf(type, "the type of an op"),
           ListOf(inputs, input_count), ListOf(attrs, attr_count), ListOf(outputs, output_count));
  });
}

int parallel_for(scull_call* call, int64_t count, double cost, scull_loop_body body, void* data) {
  return Attempt(call,
                 [&] { InKernel(call, "parallel_for").ParallelFor(count, cost, body, data); });
}

int32_t thread_count(scull_call* call) {
  return Attempt(call, [&] { return InKernel(call, "thread_count").cpu().threads(); });
}

void* stream(scull_call* call) {
  return Attempt(call,
                 [&] { return StreamOf(InKernel(call, "stream").context().device_context()); });
}

void retain(Tensor tensor) {
  if (tensor) static_cast<const Handle*>(tensor)->Retain();
}

void release(Tensor tensor) {
  if (tensor) static_cast<const Handle*>(tensor)->Release();
}

}  // namespace

constinit const scull_plugin_api kTable = {
    .size = sizeof(scull_plugin_api),
    .add_op = Declare<&Declarations::AddOp>,
    .add_input = Declare<&Declarations::AddInput>,
    .add_output = Declare<&Declarations::AddOutput>,
    .add_attr = Declare<&Declarations::AddAttr>,
    .set_dtype_rule = Declare<&Declarations::SetDtypeRule>,
    .set_shape_rule = Declare<&Declarations::SetShapeRule>,
    .declare_rank = Declare<&Declarations::DeclareRank>,
    .declare_in_place = Declare<&Declarations::DeclareInPlace>,
    .add_kernel = Declare<&Declarations::AddKernel>,
    .refuse = refuse,
    .fail = fail,
    .error = [](scull_call* call) { return CallOf(call).error(); },
    .attr = attr,
    .input_count = [](scull_call* call, int32_t slot) { return CallOf(call).InputCount(slot); },
    .output_count = [](scull_call* call, int32_t slot) { return CallOf(call).OutputCount(slot); },
    .input = input,
    .set_output_dtype = set_output_dtype,
    .set_output_shape = set_output_shape,
    .allocate_output = allocate_output,
    .set_output = set_output,
    .state = state,
    .input_is_constant = input_is_constant,
    .allocate = allocate,
    .copy = copy,
    .view = view,
    .call_op = call_op,
    .parallel_for = parallel_for,
    .thread_count = thread_count,
    .stream = stream,
    .retain = retain,
    .release = release,
};

}  // namespace scull::plugins
