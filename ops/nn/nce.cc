#include "framework/registry/op_builder.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void NoiseContrastRule(InferShapeContext& c) {
  const DDim &input = c.GetInputDim("Input"), &label = IndexInput(c, "Label").dims();
  const int64_t classes = c.Attr<int>("num_total_classes");
  SCULL_ENFORCE_EQ(input.size(), 2, "rank of Input");
  SCULL_ENFORCE_EQ(label.at(0), input[0], "rows of Label");
  SCULL_ENFORCE_EQ(c.GetInputDim("Weight"), DDim({classes, input[1]}), "shape of Weight");
  const auto check_size = [&](const char* slot, int64_t size) {
    SCULL_ENFORCE_EQ(c.InputTensor(slot).numel(), size, "size of ", slot);
  };
  if (c.HasInput("Bias")) check_size("Bias", classes);
  if (c.HasInput("SampleWeight")) check_size("SampleWeight", input[0]);
  if (c.Attr<int>("sampler") == 2) {
    for (const char* slot : {"CustomDistProbs", "CustomDistAlias", "CustomDistAliasProbs"}) {
      check_size(slot, classes);
    }
  }
  c.SetOutputDim("Cost", {input[0], 1});
}

}  // namespace

// clang-format off
SCULL_OP(nce,
         "The loss of telling each row's Label from random classes. As `sampler` is 0, 1 or 2, "
         "these are uniform, log-uniform or from an alias table, unless custom_neg_classes lists them.")
    .Input("Input")
    .Input("Label")
    .Input("Weight")
    .Input("Bias").Optional()
    .Input("SampleWeight").Optional()
    .Input("CustomDistProbs").Optional()
    .Input("CustomDistAlias").Optional()
    .Input("CustomDistAliasProbs").Optional()
    .Attr<int>("num_total_classes").GreaterThan(0)
    .Attr<int>("num_neg_samples", 10).AtLeast(0)
    .Attr<int>("sampler", 0).OneOf({0, 1, 2})
    .Attr<IntList>("custom_neg_classes", {})
    .Attr<int>("seed", 0)
    .Output("Cost").OfRank(2)
    .ForTraining("SampleLogits")
    .ForTraining("SampleLabels")
    .Shape(NoiseContrastRule)
    .Pir();
// clang-format on

}  // namespace scull
