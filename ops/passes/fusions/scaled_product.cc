// Attention scales its scores. The product does that for nothing as it stores them.

#include <cmath>
#include "ops/passes/fusion.h"
#include "ops/passes/products.h"

namespace scull {
namespace {

const Pattern kScaledProduct =
    Op("scale", {Op("matmul|matmul_v2").As("product")}).With("bias", 0.0F);

bool ScaleInProduct(Match& match) {
  std::optional<OpDesc> product = TunedProduct(match.graph, &match.Op("product"));
  if (!product) return false;
  const float alpha = product->Attr<float>("alpha") * match.root->Attr<float>("scale");
  product->attrs["alpha"] = alpha;
  return std::isnormal(alpha) && match.Replace(std::move(*product));
}

}  // namespace

SCULL_FUSION(kLate, "_matmul", kScaledProduct, ScaleInProduct);

}  // namespace scull
