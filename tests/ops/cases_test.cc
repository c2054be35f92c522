// Runs op cases whose expected values came from Paddle. docs/testing.md says how to add some.

#include <cmath>
#include <fstream>
#include <map>
#include <set>

#include "api/predictor.h"
#include "framework/core/device_registry.h"
#include "framework/registry/op_registry.h"
#include "kernels/common/complex.h"
#include "tests/ops/op_case.h"
#include "tests/testing.h"

namespace scull::testing {
namespace {

constexpr char kFixtures[] = "tests/fixtures/ops";

const std::vector<OpCase>& ChosenCases() {
  const char* folder = std::getenv("SCULL_OP_CASES");
  const char* patterns = std::getenv("SCULL_OP_FILTER");
  static const auto cases = ReadOpCases(folder ? folder : kFixtures, patterns ? patterns : "");
  return cases;
}

// Every device that is present, with passes off and on.
std::vector<PredictorOptions> FindSettings() {
  std::vector<std::string> found = DeviceKinds();
  std::set<std::string> kinds(found.begin(), found.end());
  kinds.insert("cuda");
  std::vector<PredictorOptions> settings;
  for (const std::string& kind : kinds) {
    try {
      MakeDeviceContext(Place(kind), {});
    } catch (const Error& error) {
      std::printf("skipped the cases on %s: %s\n", kind.c_str(), error.what());
      continue;
    }
    for (bool optimize : {false, true}) {
      settings.push_back({.place = Place(kind),
                          .threads = 1,
                          .optimize = optimize,
                          .limits = {.max_loop_passes = 10'000, .max_activation_bytes = 1 << 28}});
    }
  }
  return settings;
}

std::string OutputFault(const OpCase& test, const std::vector<DenseTensor>& outputs) {
  if (test.error) return StrCat("no error, expected '", *test.error, "'");
  if (outputs.size() != test.outputs.size()) {
    return StrCat(outputs.size(), " outputs, expected ", test.outputs.size());
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string fault = Difference(outputs[i], test.outputs[i]);
    if (!fault.empty()) return StrCat(test.op.empty() ? StrCat(i) : test.fetch[i], ": ", fault);
  }
  return "";
}

std::string RunTwice(const OpCase& test, bool as_weights, const PredictorOptions& options) {
  try {
    const Model model = test.ToModel(as_weights);
    Predictor predictor(model, options);
    // The same buffers both times, so that a kernel that writes to its input is caught.
    const NamedTensors feeds = test.Feeds(model);
    for (const char* run : {"", "second run: "}) {
      const std::string fault = OutputFault(test, predictor.Run(feeds));
      if (!fault.empty()) return run + fault;
    }
    return "";
  } catch (const Error& error) {
    const std::string message = error.what();
    return test.error && message.find(*test.error) != std::string::npos ? "" : message;
  }
}

// The same elements, cut short or repeated, in shapes that the op does not expect.
std::vector<DenseTensor> Misshapen(const DenseTensor& tensor) {
  const DDim& dims = tensor.dims();
  std::vector<DDim> shapes = {{}, {0}, {tensor.numel() + 1}, dims};
  if (dims.size() < DDim::kMaxRank) shapes.back().insert(0, 2);
  for (int axis = 0; axis < dims.size(); ++axis) {
    for (int64_t size : std::set<int64_t>{0, 1, dims[axis] + 1}) {
      shapes.push_back(dims);
      shapes.back()[axis] = size;
    }
  }
  if (dims.size() > 2) shapes.push_back(dims.Slice(1, dims.size()));

  std::vector<DenseTensor> results;
  for (const DDim& shape : shapes) {
    if (shape == dims) continue;
    DenseTensor& result = results.emplace_back(tensor.dtype(), shape);
    auto* bytes = static_cast<char*>(result.mutable_data(CPUPlace(), tensor.dtype()));
    const auto* source = static_cast<const char*>(tensor.raw_data());
    for (size_t i = 0; i < result.bytes(); ++i) {
      bytes[i] = tensor.bytes() > 0 ? source[i % tensor.bytes()] : char{0};
    }
    // Sequences stay where they still fit the rows.
    if (!shape.empty() && !dims.empty() && shape[0] == dims[0]) result.set_lod(tensor.lod());
  }
  return results;
}

// Any result or refusal will do for a mis-shaped tensor, but not an internal error. The real inputs
// must still work after.
std::string RunMisshapen(const OpCase& test, bool as_weights, const PredictorOptions& options) {
  const auto survive = [](const std::string& name, const DenseTensor& tensor, const auto& run) {
    INFO("with " << name << " as " << ToString(tensor));
    try {
      run();
    } catch (const Error& error) {
      if (error.code() == StatusCode::kInternal) throw;
    }
  };
  try {
    Model model = test.ToModel(as_weights);
    const NamedTensors feeds = test.Feeds(model);
    for (const auto& [name, weight] : model.weights) {
      for (const DenseTensor& misshapen : Misshapen(weight)) {
        Model changed = model;
        changed.weights[name] = misshapen;
        changed.program.blocks[0].vars[name].dims = vectorize(misshapen.dims());
        survive(name, misshapen, [&] { Predictor(std::move(changed), options).Run(feeds); });
      }
    }
    // With no rank declared, the predictor lets any shape through to the ops.
    for (const auto& [name, input] : feeds) model.program.blocks[0].vars[name].dims.reset();
    Predictor predictor(model, options);
    for (const auto& [name, input] : feeds) {
      for (const DenseTensor& misshapen : Misshapen(input)) {
        NamedTensors changed = feeds;
        changed[name] = misshapen;
        survive(name, misshapen, [&] { predictor.Run(changed); });
      }
    }
    const std::string fault = OutputFault(test, predictor.Run(feeds));
    return fault.empty() ? "" : "after mis-shaped inputs: " + fault;
  } catch (const Error& error) {
    return StrCat("with mis-shaped inputs: ", error.what());
  }
}

std::string Fault(const OpCase& test, const std::vector<PredictorOptions>& settings) {
  for (const PredictorOptions& options : settings) {
    // A device keeps equal elements in their own order, which tests/devices checks.
    if (!options.place.is_cpu() && test.name.find("ties_in_paddles_order") != std::string::npos)
      continue;
    for (bool as_weights : {false, true}) {
      if (as_weights && (test.op.empty() || test.inputs.size() < 2)) continue;
      const std::string setting = StrCat(options.place, options.optimize ? ", passes on" : "",
                                         as_weights ? ", inputs as weights" : "");
      INFO(test.where << " on " << setting);
      std::string fault = RunTwice(test, as_weights, options);
      // Each mis-shaped weight compiles the model again, which is too slow for a whole transformer.
      const bool is_too_slow = as_weights && test.inputs.size() > 12;
      if (fault.empty() && !test.error && !is_too_slow)
        fault = RunMisshapen(test, as_weights, options);
      if (!fault.empty()) return StrCat(test.where, " on ", setting, "\n    ", fault);
    }
  }
  return "";
}

std::string Describe(const OpCase& test) {
  std::string text = test.op;
  for (const auto& [name, tensor] : test.inputs) text += StrCat(" ", name, "=", tensor);
  return text;
}

// Each line of the list is an op and the test file that covers it.
std::set<std::string> OpsCoveredElsewhere() {
  std::set<std::string> ops;
  std::ifstream list(std::string(kFixtures) + "/covered_elsewhere.txt");
  for (std::string op, path; list >> op >> path; ops.insert(op)) {
    std::string source;
    std::getline(std::ifstream(path), source, '\0');
    if (source.find(op) == std::string::npos) FAIL_CHECK(path << " does not mention " << op);
  }
  return ops;
}

// The ops that cases must cover.
std::vector<std::string> OpsToCover() {
  std::vector<std::string> types = OpRegistry::Types();
  std::erase_if(types, [elsewhere = OpsCoveredElsewhere()](const std::string& type) {
    return type.starts_with('_') || elsewhere.contains(type);
  });
  return types;
}

// For check_ops.py: a line for each op, with the reference and generator of each case that has it.
void WriteTally(const char* path, const std::vector<const OpCase*>& agreed) {
  std::map<std::string, std::string> cases;
  for (const OpCase* test : agreed) {
    for (const std::string& type : test->OpTypes()) {
      cases[type] += StrCat(" ", test->reference, ":", test->name);
    }
  }
  std::ofstream file(path);
  for (const std::string& type : OpsToCover()) file << type << cases[type] << "\n";
}

TEST_CASE("ops agree with Paddle, and survive mis-shaped inputs", "[cases]") {
  const std::vector<PredictorOptions> settings = FindSettings();
  REQUIRE_FALSE(ChosenCases().empty());
  std::map<std::string, int> failures;  // by generator
  int failed = 0;
  std::vector<const OpCase*> agreed;
  for (const OpCase& test : ChosenCases()) {
    const std::string fault = Fault(test, settings);
    failed += !fault.empty();
    if (fault.empty() && !test.error) agreed.push_back(&test);
    if (!fault.empty() && ++failures[test.name] <= 2) {
      std::printf("%s: %s\n   %s\n", test.name.c_str(), fault.c_str(), Describe(test).c_str());
      std::fflush(stdout);
    }
  }
  for (const auto& [name, count] : failures) std::printf("%s: %d failed\n", name.c_str(), count);
  std::printf("%zu cases, %d failed\n", ChosenCases().size(), failed);
  if (const char* path = std::getenv("SCULL_OP_TALLY")) WriteTally(path, agreed);
  CHECK(failed == 0);
}

TEST_CASE("every registered op has a case", "[coverage]") {
  std::set<std::string> covered;
  for (const OpCase& test : ReadOpCases(kFixtures)) {
    INFO(test.where);
    if (!test.error) covered.merge(test.OpTypes());
  }
  std::string uncovered;
  for (const std::string& type : OpsToCover()) {
    if (!covered.contains(type)) uncovered += type + " ";
  }
  CHECK(uncovered == "");
}

TEST_CASE("the comparison notices every kind of difference", "[comparison]") {
  const auto floats = [](float value) { return MakeTensor<float>({1}, {value}); };
  CHECK(Difference(floats(1.00001F), floats(1)) == "");
  CHECK(Difference(floats(NAN), floats(NAN)) == "");
  CHECK(Difference(floats(1.001F), floats(1)) != "");
  CHECK(Difference(floats(NAN), floats(1)) != "");
  CHECK(Difference(floats(1), floats(INFINITY)) != "");
  CHECK(Difference(floats(1), MakeTensor<float>({}, {1})) != "");
  CHECK(Difference(floats(1), MakeTensor<double>({1}, {1})) != "");
  const auto complexes = [](complex64 value) { return MakeTensor<complex64>({1}, {value}); };
  CHECK(Difference(complexes({1000, 0.001F}), complexes({1000, 0})) == "");
  CHECK(Difference(complexes({1, 2}), complexes({1, -2})) != "");
  CHECK(Difference(complexes({1, INFINITY}), complexes({2, INFINITY})) != "");
  const int64_t large = int64_t{1} << 60;
  CHECK(Difference(MakeTensor<int64_t>({}, {large + 1}), MakeTensor<int64_t>({}, {large})) != "");
  DenseTensor sequence = floats(1);
  sequence.set_lod({{0, 1}});
  CHECK(Difference(floats(1), sequence) != "");
}

}  // namespace
}  // namespace scull::testing
