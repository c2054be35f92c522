#include "ops/passes/back_end.h"

#include "kernels/common/place.h"
#include "ops/passes/passes.h"

namespace scull {

SCULL_AT_START_UP =
    RegisterBackEnd(PlaceContext::kKind,
                    {.passes = {WidenHalfExports, LiftSequences, ComposeGates, ApplyEarlyFusions,
                                FuseAttention, FuseConvolutions, FuseLinearLayers, KeepNhwc,
                                ApplyLateFusions, UseTunedOps, UseHalfPrecision},
                     .layout = DataLayout::NHWC,
                     .precisions = {DataType::kFloat32},
                     .most_planar_channels = 4});

}  // namespace scull
