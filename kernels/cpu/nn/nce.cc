#include <cmath>
#include <numeric>
#include <vector>

#include "framework/core/limits.h"
#include "kernels/common/pick.h"
#include "ops/random/seed.h"

namespace scull {
namespace {

struct NoiseSpec : SeedSpec {
  enum Sampler { kUniform, kLogUniform, kCustom };

  explicit NoiseSpec(const ExecutionContext& context)
      : SeedSpec(context),
        classes(context.Attr<int>("num_total_classes")),
        samples(context.Attr<int>("num_neg_samples")),
        sampler(static_cast<Sampler>(context.Attr<int>("sampler"))),
        listed(context.Attr<LongList>("custom_neg_classes")) {
    SCULL_ENFORCE(listed.empty() || std::ssize(listed) == samples,
                  "custom_neg_classes must list num_neg_samples classes");
    // Paddle stores every draw. Holding that to the limit bounds the time that one number can cost.
    const int64_t most_draws = context.limits().max_activation_bytes / 8;
    if (samples > 0 && context.GetInputDim("Input")[0] > most_draws / samples) {
      Fail(StatusCode::kResourceExhausted, "the sampled classes exceed the limit on memory");
    }
  }

  int64_t classes, samples;
  Sampler sampler;
  LongList listed;
};

// The distribution of the classes that stand for noise.
struct ClassNoise {
  int64_t Draw(RandomBits& bits) const {
    if (spec.sampler == NoiseSpec::kLogUniform) {
      return static_cast<int64_t>(std::pow(static_cast<double>(spec.classes), bits.Unit())) - 1;
    }
    const auto drawn = static_cast<int64_t>(bits.Below(spec.classes));
    const bool stays = spec.sampler == NoiseSpec::kUniform ||
                       bits.Unit() <= alias_probabilities->data<float>()[drawn];
    return stays ? drawn : IndexReader(*aliases)[drawn];
  }

  double Probability(int64_t drawn) const {
    const auto classes = static_cast<double>(spec.classes);
    if (spec.sampler == NoiseSpec::kUniform) return 1 / classes;
    if (spec.sampler == NoiseSpec::kCustom) return probabilities->data<float>()[drawn];
    return std::log1p(1 / static_cast<double>(drawn + 1)) / std::log(classes);
  }

  const NoiseSpec& spec;
  const DenseTensor *probabilities, *aliases, *alias_probabilities;
};

template <typename T, typename Context>
void NoiseContrast(const Context& ctx, const DenseTensor& input, const DenseTensor& label,
                   const DenseTensor& weight, const DenseTensor* bias,
                   const DenseTensor* sample_weight, const DenseTensor* probabilities,
                   const DenseTensor* aliases, const DenseTensor* alias_probabilities,
                   const NoiseSpec& spec, DenseTensor* cost) {
  const ClassNoise noise{spec, probabilities, aliases, alias_probabilities};
  const int64_t width = input.dims()[1], truths = label.dims().Product(1, label.rank());
  const IndexReader labels(label);
  RandomBits bits(spec.NextKey());
  T* costs = ctx.template Alloc<T>(cost);
  for (int64_t row = 0; row < cost->numel(); ++row) {
    const T* features = input.data<T>() + row * width;
    const auto loss_at = [&](int64_t id, bool is_true) {
      SCULL_ENFORCE(id >= 0 && id < spec.classes, "class ", id, " is not in [0, ", spec.classes,
                    ")");
      const double logit =
          std::inner_product(features, features + width, weight.data<T>() + id * width,
                             bias ? static_cast<double>(bias->data<T>()[id]) : 0);
      const double model = 1 / (1 + std::exp(-logit));
      const double chance = noise.Probability(id) * static_cast<double>(spec.samples);
      return -std::log((is_true ? model : chance) / (model + chance));
    };
    double loss = 0;
    for (int64_t i = 0; i < truths; ++i) loss += loss_at(labels[row * truths + i], true);
    for (int64_t i = 0; i < spec.samples; ++i) {
      loss += loss_at(spec.listed.empty() ? noise.Draw(bits) : spec.listed[i], false);
    }
    costs[row] = static_cast<T>(loss * (sample_weight ? sample_weight->data<T>()[row] : 1));
  }
}

}  // namespace

SCULL_REGISTER_KERNEL(nce, CPU, ALL_LAYOUT, NoiseContrast, SCULL_REALS);

}  // namespace scull
