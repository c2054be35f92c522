// Each random op against its distribution's formula, at a fixed seed.

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "api/scull.h"
#include "tests/testing.h"

namespace scull::testing {
namespace {

constexpr int64_t kDraws = 40'000;

using Values = std::vector<double>;
using Formula = std::function<double(double)>;

// `kDraws` rows.
DenseTensor Rows(const Values& row) {
  Values values;
  for (int64_t i = 0; i < kDraws; ++i) values.insert(values.end(), row.begin(), row.end());
  return MakeTensor<double>({kDraws, std::ssize(row)}, values);
}

// The inputs are weights, which a pass would fold if it could.
Values Draw(const std::string& type, const NamedTensors& inputs, const AttributeMap& attrs = {}) {
  ProgramBuilder builder;
  std::vector<ProgramBuilder::Slot> slots;
  for (const auto& [slot, tensor] : inputs)
    slots.emplace_back(slot, builder.Parameter(slot, tensor));
  builder.Output(builder.Op(type, slots, attrs));
  const auto run = [](Predictor& predictor) {
    return ToVector<double>(TransDataType(predictor.Run()[0], DataType::kFloat64));
  };
  Predictor one(builder.Build(), {.threads = 1}), three(builder.Build(), {.threads = 3});
  one.SetSeed(1);
  three.SetSeed(1);
  Values values = run(one);
  CHECK((values == run(three)));
  CHECK((values != run(one)));
  return values;
}

AttributeMap WithShape(AttributeMap attrs) {
  attrs["shape"] = LongList{kDraws};
  return attrs;
}

Values Column(const Values& values, size_t column) {
  Values result;
  for (size_t i = column; i < values.size(); i += values.size() / kDraws)
    result.push_back(values[i]);
  return result;
}

// Kolmogorov and Smirnov's test, which a right sampler fails at one seed in ten thousand. `step` is
// 1 for a distribution of integers.
bool Follows(Values values, const Formula& cumulative, double step = 0) {
  if (!std::ranges::all_of(values, [](double x) { return std::isfinite(x); })) return false;
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const auto share = [&](auto end) { return static_cast<double>(end - values.begin()) / count; };
  double distance = 0;
  for (auto first = values.begin(); first != values.end();) {
    const auto end = std::upper_bound(first, values.end(), *first);
    distance = std::max({distance, std::abs(cumulative(*first - step) - share(first)),
                         std::abs(cumulative(*first) - share(end))});
    first = end;
  }
  return count > 0 && distance * std::sqrt(count) < 2.23;
}

// The cumulative form of probabilities at 0, 1, 2 and so on, up to `last`.
Formula Summed(int last, const Formula& probability) {
  Values sums;
  for (int k = 0; k <= last; ++k) sums.push_back(probability(k) + (k > 0 ? sums.back() : 0));
  return [sums](double x) { return x < 0 ? 0 : sums.at(static_cast<size_t>(x)); };
}

double Normal(double x) { return std::erfc(-x / std::sqrt(2)) / 2; }

TEST_CASE("uniform numbers") {
  const Values values = Draw("uniform_random", {}, WithShape({{"min", -2.0F}, {"max", 3.0F}}));
  CHECK(Follows(values, [](double x) { return (x + 2) / 5; }));
  CHECK_FALSE(Follows(values, [](double x) { return (x + 2) / 5.1; }));

  Values sums;  // of neighbours, which must be independent
  for (size_t i = 0; i < values.size(); i += 2) sums.push_back((values[i] + values[i + 1] + 4) / 5);
  CHECK(Follows(sums, [](double x) { return x < 1 ? x * x / 2 : 1 - (2 - x) * (2 - x) / 2; }));

  const float top = std::nextafter(std::nextafter(1.0F, 2.0F), 2.0F);
  CHECK(std::ranges::max(Draw("uniform_random", {}, WithShape({{"min", 1.0F}, {"max", top}}))) <
        top);
}

TEST_CASE("normal numbers, whole and truncated") {
  AttributeMap attrs = WithShape({{"mean", 1.0F}, {"std", 3.0F}});
  const auto whole = [](double x) { return Normal((x - 1) / 3); };
  const auto within = [&](double a, double b) {
    return [=](double x) { return (whole(x) - whole(a)) / (whole(b) - whole(a)); };
  };
  CHECK(Follows(Draw("gaussian_random", {}, attrs), whole));
  CHECK(Follows(Draw("gaussian_random_batch_size_like", {{"Input", Rows({0})}}, attrs), whole));
  CHECK(Follows(Draw("truncated_gaussian_random", {}, attrs), within(-5, 7)));
  attrs.insert({{"a", 2.0F}, {"b", 9.0F}});
  CHECK(Follows(Draw("truncated_gaussian_random", {}, attrs), within(2, 9)));
}

TEST_CASE("waiting times and gamma numbers") {
  CHECK(Follows(Draw("exponential", {{"X", Rows({0})}}, {{"lambda", 4.0F}}),
                [](double x) { return 1 - std::exp(-4 * x); }));
  const Values values = Draw("standard_gamma", {{"X", Rows({0.5, 1, 3})}});
  CHECK(Follows(Column(values, 0), [](double x) { return std::erf(std::sqrt(x)); }));
  CHECK(Follows(Column(values, 1), [](double x) { return 1 - std::exp(-x); }));
  CHECK(
      Follows(Column(values, 2), [](double x) { return 1 - std::exp(-x) * (1 + x + x * x / 2); }));
}

TEST_CASE("shares, also of concentrations so small that their gamma numbers vanish") {
  CHECK(Follows(Column(Draw("dirichlet", {{"Alpha", Rows({3, 0.25, 0.75})}}), 0),
                [](double x) { return x * x * x; }));
  Values winners = Column(Draw("dirichlet", {{"Alpha", Rows({1e-6, 3e-6})}}), 0);
  for (double& share : winners) share = std::round(share);
  CHECK(Follows(winners, Summed(1, [](double k) { return k == 0 ? 0.75 : 0.25; }), 1));
}

TEST_CASE("counts") {
  CHECK(Follows(
      Draw("randint", {}, WithShape({{"low", -3}, {"high", 4}})),
      [](double x) { return (x + 4) / 7; }, 1));
  CHECK(Follows(Draw("bernoulli", {{"X", Rows({0.3})}}),
                Summed(1, [](double k) { return k == 0 ? 0.7 : 0.3; }), 1));
  for (const double mean : {0.2, 7.0, 30.0, 5000.0}) {
    const auto poisson = [&](double k) {
      return std::exp(k * std::log(mean) - mean - std::lgamma(k + 1));
    };
    CHECK(Follows(Draw("poisson", {{"X", Rows({mean})}}), Summed(6000, poisson), 1));
  }
  for (const auto& [n, p] : std::map<int, double>{{5, 0.3}, {25, 0.9}, {999, 0.002}, {4000, 0.6}}) {
    const auto binomial = [n = n, p = p](double k) {
      return std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) +
                      k * std::log(p) + (n - k) * std::log1p(-p));
    };
    const NamedTensors inputs{{"count", Rows({static_cast<double>(n)})}, {"prob", Rows({p})}};
    CHECK(Follows(Draw("binomial", inputs), Summed(n, binomial), 1));
  }
}

TEST_CASE("categories") {
  const Values weights{0.1, 0, 0.4, 0.2, 0.3};
  const auto weight = [&](double k) { return weights.at(static_cast<size_t>(k)); };
  const Formula first = Summed(4, weight);
  CHECK(Follows(Draw("sampling_id", {{"X", Rows(weights)}}), first, 1));
  CHECK(Follows(Draw("multinomial", {{"X", MakeTensor<double>({5}, weights)}},
                     {{"num_samples", static_cast<int>(kDraws)}, {"replacement", true}}),
                first, 1));

  const Values two = Draw("multinomial", {{"X", Rows(weights)}}, {{"num_samples", 2}});
  Values pairs;
  for (size_t i = 0; i < two.size(); i += 2) pairs.push_back(5 * two[i] + two[i + 1]);
  const auto of_pair = [&](double k) {
    const double a = std::floor(k / 5), b = std::fmod(k, 5);
    return a == b ? 0 : weight(a) * weight(b) / (1 - weight(a));
  };
  CHECK(Follows(pairs, Summed(24, of_pair), 1));

  Values logits, chosen;
  for (const double each : weights) logits.push_back(std::log(each));
  const Values marks = Draw("gumbel_softmax", {{"X", Rows(logits)}}, {{"hard", true}});
  for (size_t i = 0; i < marks.size(); ++i) {
    if (marks[i] == 1) chosen.push_back(static_cast<double>(i % 5));
  }
  CHECK(Follows(chosen, first, 1));
}

TEST_CASE("every order of a permutation is as likely") {
  ProgramBuilder builder;
  builder.Output(builder.Op("randperm", {}, {{"n", 3}}));
  Predictor predictor(builder.Build());
  predictor.SetSeed(1);
  Values orders;
  for (int i = 0; i < 6000; ++i) {
    const auto order = ToVector<int64_t>(predictor.Run()[0]);
    orders.push_back(static_cast<double>(2 * order[0] + (order[1] > order[2])));
  }
  CHECK(Follows(orders, [](double x) { return (x + 1) / 6; }, 1));
}

TEST_CASE("no parameter keeps a sampler from ending") {
  ProgramBuilder builder;
  const Values odd{NAN, INFINITY, -INFINITY, 1e308, 1e-308, -1, 0, 2};
  const Value x = builder.Parameter("x", MakeTensor<double>({8}, odd));
  const Value half = builder.Parameter("half", MakeTensor<double>({8}, Values(8, 0.5)));
  builder.Output(builder.Op("poisson", {{"X", x}}));
  builder.Output(builder.Op("standard_gamma", {{"X", x}}));
  builder.Output(builder.Op("binomial", {{"count", x}, {"prob", half}}));
  builder.Output(builder.Op("binomial", {{"count", x}, {"prob", x}}));
  Predictor predictor(builder.Build());
  const std::vector<DenseTensor>& outputs = predictor.Run();
  CHECK(outputs[0].data<double>()[3] == Approx(1e308));
  CHECK(outputs[1].data<double>()[3] == Approx(1e308));
  CHECK(static_cast<double>(outputs[2].data<int64_t>()[3]) == Approx(0x1p61));
  CHECK(outputs[3].data<int64_t>()[7] == 2);
}

}  // namespace
}  // namespace scull::testing
