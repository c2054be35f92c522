// Lists of tensors that grow at run time: what a Python list in a loop is exported as.
// To the passes, an array has the dtype of its entries.

#include "framework/registry/op_builder.h"
#include "framework/registry/op_traits.h"

namespace scull {
namespace {

// The legacy op changes its output in place without saying that it reads it.
void ReadTheArrayToo(OpDesc& op) {
  if (!op.inputs.contains("Array")) op.inputs["Array"] = op.Outputs("Out");
}

DataType TypeOfEntries(const TypeContext& context) {
  return Common(context.Input("Array"), context.Input("X")).dtype;
}

void FromArray(OpBuilder& op) {
  op.Input("X").AsVariable().Output("Out").AsVariable().TypeOf("X").RunsOnHost();
}

}  // namespace

// clang-format off
SCULL_OP(create_array, "An empty tensor array.")
    .Output("Out").AsVariable().OfType(kNoElements)
    .RunsOnHost()
    .Pir();

SCULL_OP(assign_array, "A copy of the tensor array X.")
    .With(FromArray)
    .Pir();

SCULL_OP(write_to_array, "Sets entry I of a tensor array to X, making the array longer if need be.")
    .Input("Array").AsVariable()
    .Input("X").AsVariable()
    .Attr<int64_t>("I")
    .Output("Out").AsVariable().OfType(TypeOfEntries)
    .RunsOnHost()
    .Upgrade(ReadTheArrayToo)
    .Pir({.name = "array_write_", .operands = "Array, X, I"});

SCULL_OP(read_from_array, "Entry I of the tensor array X. A negative I counts from the end.")
    .With(FromArray)
    .Attr<int64_t>("I")
    .Pir({.name = "array_read", .operands = "X, I"})
    .Pir({.name = "slice_array_dense", .operands = "X, I"});

SCULL_OP(array_pop, "Takes entry `index` out of the tensor array X.")
    .Input("X").AsVariable()
    .Attr<int64_t>("index", -1)
    .Output("Rest").AsVariable().TypeOf("X")
    .Output("Out").AsVariable().TypeOf("X")
    .RunsOnHost()
    .Pir();

SCULL_OP(slice_array, "X[starts:ends] of a tensor array, as Python slices a list.")
    .With(FromArray)
    .Attr<int64_t>("starts")
    .Attr<int64_t>("ends")
    .Pir({.operands = "X, starts, ends"});

SCULL_OP(lod_array_length, "The number of entries in the tensor array X, as int64[1].")
    .Input("X").AsVariable()
    .Output("Out").AsVariable().OfType(DataType::kInt64).OfRank(1)
    .RunsOnHost()
    .Pir({.name = "array_length"});

SCULL_OP(tensor_array_to_tensor,
         "Concatenates or stacks the entries of X. OutIndex is the size of each along `axis`.")
    .Input("X").AsVariable()
    .Attr<int>("axis", 0)
    .Attr<bool>("use_stack", false)
    .Output("Out").TypeOf("X")
    .Output("OutIndex").Optional().OfType(DataType::kInt32)
    .Pir({.name = "array_to_tensor"});
// clang-format on

}  // namespace scull
