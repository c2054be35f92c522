#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void CheckNumericsRule(InferShapeContext& c) {
  c.SetOutputDim("stats", {3}, DataType::kInt64);
  c.SetOutputDim("values", {3}, DataType::kFloat32);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(check_numerics,
              "How many elements are NaN, infinite and 0, and their largest, least and mean. At "
              "level 0, NaN or infinity is an error. Nothing is printed or written.")
    .Input("tensor")
    .Attr<std::string>("op_type", "")
    .Attr<std::string>("var_name", "")
    .Attr<int>("check_nan_inf_level", 0)
    .Output("stats").OfType(DataType::kInt64).OfRank(1)
    .Output("values").OfType(DataType::kFloat32).OfRank(1)
    .Shape(CheckNumericsRule)
    .Pir();
// clang-format on

}  // namespace scull
