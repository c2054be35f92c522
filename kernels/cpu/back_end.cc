#include "ops/passes/back_end.h"

#include "framework/core/cpu_context.h"
#include "framework/registry/source_location.h"
#include "ops/passes/passes.h"

namespace scull {

SCULL_AT_START_UP = RegisterBackEnd(
    CPUContext::kKind,
    {.passes = {LiftSequences, ComposeGates, ComposeRoundings, ApplyEarlyFusions, FuseAttention,
                FuseConvolutions, FuseLinearLayers, FuseLstms, KeepNhwc, PassLevelsOn,
                FuseSeparableBlocks, ApplyLateFusions, UseTunedOps, OverwriteInputs},
     .layout = DataLayout::NHWC,
     .precisions = {DataType::kFloat32},
     .most_planar_channels = 4});

}  // namespace scull
