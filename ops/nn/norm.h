#pragma once

#include "framework/registry/execution_context.h"

namespace scull {

// Every normalisation is (X - mean) / sqrt(variance + epsilon) * Scale + Bias. They differ in which
// elements share statistics, and which share a Scale and a Bias.
struct SCULL_API NormSpec {
  // For batch_norm, layer_norm, rms_norm, group_norm, instance_norm and affine_channel.
  explicit NormSpec(const ExecutionContext& context);

  DDim view;  // X, regrouped: [before, channels, after] for batch_norm, [rows, row] for layers
  DDim statistics;  // these two broadcast to `view`
  DDim affine;
  double epsilon = 0;
  bool centres = true;  // false takes the mean to be 0
};

// Whether a batch_norm measures its input even at inference, and so ignores Mean and Variance.
template <typename Op>  // an OpDesc or an ExecutionContext
bool UsesBatchStatistics(const Op& op) {
  return op.template Attr<bool>("trainable_statistics") &&
         !op.template Attr<bool>("use_global_stats");
}

}  // namespace scull
