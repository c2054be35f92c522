#include "ops/passes/back_end.h"

#include "kernels/common/place.h"
#include "ops/passes/passes.h"

namespace scull {

SCULL_AT_START_UP =
    RegisterBackEnd(PlaceContext::kKind,
                    {.passes = {LiftSequences, ComposeGates, ApplyEarlyFusions, FuseConvolutions,
                                FuseLinearLayers, KeepNhwc, ApplyLateFusions, UseTunedOps},
                     .layout = DataLayout::NHWC,
                     .precisions = {DataType::kFloat32}});

}  // namespace scull
