#include "framework/registry/op_builder.h"
#include "ops/tensor_rules.h"

namespace scull {
namespace {

void AucRule(InferShapeContext& c) {
  const DDim& predict = c.GetInputDim("Predict");
  SCULL_ENFORCE_EQ(predict.size(), 2, "rank of Predict");
  SCULL_ENFORCE(predict[1] == 1 || predict[1] == 2, "Predict must have one or two columns");
  SCULL_ENFORCE_EQ(IndexInput(c, "Label").numel(), predict[0], "size of Label");
  const auto steps = c.Attr<int64_t>("slide_steps");
  const int64_t size = (steps + 1) * (c.Attr<int64_t>("num_thresholds") + 1) + (steps > 0 ? 1 : 0);
  for (const std::string slot : {"StatPos", "StatNeg"}) {
    SCULL_ENFORCE_EQ(c.InputTensor(slot).numel(), size, "size of ", slot);
    c.SetOutputDim(slot + "Out", c.GetInputDim(slot), DataType::kInt64);
  }
  c.SetOutputDim("AUC", {}, DataType::kFloat64);
}

}  // namespace

// clang-format off
SCULL_PURE_OP(auc,
              "Adds the last column of Predict to histograms of positive and negative examples, and "
              "gives the area under their ROC curve: for the last slide_steps calls, or for all.")
    .Input("Predict")
    .Input("Label")
    .Input("StatPos")
    .Input("StatNeg")
    .Input("InsTagWeight").Optional()  // 0 marks a batch that is only padding
    .Attr<int>("num_thresholds", 8191).AtLeast(0)
    .Attr<int>("slide_steps", 1).AtLeast(0)
    .Output("AUC").OfType(DataType::kFloat64).OfRank(0)
    .Output("StatPosOut").OfType(DataType::kInt64).RankOf("StatPos")
    .Output("StatNegOut").OfType(DataType::kInt64).RankOf("StatNeg")
    .Shape(AucRule)
    .Pir();
// clang-format on

}  // namespace scull
