#include "framework/registry/op_builder.h"

namespace scull {

// It has no kernel: ops/import/static_rnn.cc makes a `while` of it.
// clang-format off
SCULL_OP(recurrent,
         "Paddle 1's StaticRNN. Runs `sub_block` on each slice of `inputs` along their first axis, "
         "and stacks its `outputs`. Each pass finds the last one's `states` in `ex_states`.")
    .Input("inputs").List()
    .Input("initial_states").List().Optional()
    .Input("parameters").List().Optional().AsVariable()
    .Attr<BlockIndex>("sub_block")
    .Attr<std::vector<std::string>>("ex_states", {})
    .Attr<std::vector<std::string>>("states", {})
    .Attr<bool>("reverse", false)
    .Output("outputs").List().AsVariable()
    .ForTraining("step_scopes")
    .RunsOnHost();
// clang-format on

}  // namespace scull
