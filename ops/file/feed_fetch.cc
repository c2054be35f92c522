#include "framework/registry/op_builder.h"

namespace scull {

// clang-format off
SCULL_OP(feed, "Makes entry `col` of the host's list X an input of the program.")
    .Input("X").AsVariable()
    .Attr<int>("col", 0).AtLeast(0)
    .Output("Out");

SCULL_OP(fetch, "Makes X entry `col` of the host's list Out, on the CPU.")
    .Input("X").OnHost()
    .Attr<int>("col", 0).AtLeast(0)
    .Output("Out").AsVariable()
    .RunsOnHost();

SCULL_OP(_fetch_on_device, "The same, but on the predictor's place.")
    .Input("X")
    .Attr<int>("col", 0).AtLeast(0)
    .Output("Out").AsVariable();
// clang-format on

}  // namespace scull
