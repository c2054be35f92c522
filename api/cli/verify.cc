// Runs a model twice: as asked, and as written on the CPU's plain kernels.

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "api/cli/commands.h"
#include "api/cli/inputs.h"
#include "api/cli/progress.h"
#include "api/cli/text.h"
#include "framework/core/complex_types.h"

namespace scull::cli {
namespace {

std::vector<double> NumbersOf(const DenseTensor& tensor) {
  const DenseTensor host = CopyTo(tensor, CPUPlace());
  return ToVector<double>(
      TransDataType(IsComplex(host.dtype()) ? PartsOf(host) : host, DataType::kFloat64));
}

// Empty if they agree. Reals may be off by that share of the largest.
std::string Difference(const DenseTensor& got, const DenseTensor& want, double tolerance) {
  if (got.dtype() != want.dtype() || got.dims() != want.dims()) {
    return StrCat("it is ", got, ", and should be ", want);
  }
  const std::vector<double> ours = NumbersOf(got), plain = NumbersOf(want);
  double largest = 0;
  for (const double value : plain)
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  const bool is_real = IsFloatingPoint(want.dtype()) || IsComplex(want.dtype());
  size_t count = 0, first = 0;
  for (size_t i = 0; i < plain.size(); ++i) {
    const bool agrees = ours[i] == plain[i] || (std::isnan(ours[i]) && std::isnan(plain[i])) ||
                        (is_real && std::abs(ours[i] - plain[i]) <= tolerance * largest);
    if (!agrees && count++ == 0) first = i;
  }
  if (count == 0) return {};
  return absl::StrFormat("%d of its %d values differ; number %d is %.9g, and should be %.9g", count,
                         plain.size(), first, ours[first], plain[first]);
}

class Verifier {
 public:
  Verifier(const RunArguments& arguments, double tolerance)
      : arguments_(arguments), tolerance_(tolerance), named_(arguments) {
    ModelSource source = named_.OpenSource();
    model_ = {std::move(source.program), source.load_weights(CPUPlace())};
    const std::vector<OpDesc>& ops = model_.program.blocks[0].ops;
    sources_.resize(ops.size());
    for (size_t i = 0; i < ops.size(); ++i) {
      for (const std::string& name : ops[i].InputNames()) {
        if (const auto found = last_writer_.find(name); found != last_writer_.end()) {
          sources_[i].emplace_back(found->second, name);
        }
      }
      for (const std::string& name : ops[i].OutputNames()) last_writer_[name] = i;
    }
  }

  void Run() {
    Predictor subject = Open(true, {}), plain = Open(false, {});
    inputs_ = ReadInputs(plain, named_, arguments_);
    RequireAllInputs(plain, inputs_);
    SetLoDs(plain, arguments_, inputs_);
    const std::vector<DenseTensor>&want = plain.Run(inputs_), &got = subject.Run(inputs_);
    for (size_t i = 0; i < want.size(); ++i) {
      const std::string& name = plain.outputs()[i].name;
      const std::string difference = Difference(got[i], want[i], tolerance_);
      if (!difference.empty()) ReportFirst(name, difference);
    }
    PrintLine(
        StrCat("every output on ", arguments_.options.place, " agrees with the plain CPU kernels"));
  }

 private:
  using Value = std::pair<size_t, std::string>;  // an op, and a variable that it writes

  Predictor Open(bool is_subject, std::vector<std::string> kept) const {
    PredictorOptions options = arguments_.options;
    options.keep = std::move(kept);
    if (!is_subject) options.place = CPUPlace();
    if (!is_subject) options.optimize = false;
    Predictor predictor(model_, options,
                        is_subject ? arguments_.settings : Predictor::DeviceSettings());
    predictor.SetSeed(arguments_.seed.value_or(0));
    return predictor;
  }

  std::set<Value> AncestorsOf(size_t op) const {
    std::set<Value> found;
    for (std::vector<size_t> pending = {op}; !pending.empty();) {
      const size_t next = pending.back();
      pending.pop_back();
      for (const Value& value : sources_[next]) {
        if (found.insert(value).second) pending.push_back(value.first);
      }
    }
    return found;
  }

  // Only a tensor's last value can be kept.
  bool CanProbe(const Value& value) const {
    const VarDesc* var = model_.program.FindVar(0, value.second);
    return last_writer_.at(value.second) == value.first &&
           (!var || var->kind == VarKind::kDenseTensor) &&
           model_.program.blocks[0].ops[value.first].type != "feed";
  }

  std::string Probe(const std::string& name) const {
    Predictor subject = Open(true, {name}), plain = Open(false, {name});
    subject.Run(inputs_);
    plain.Run(inputs_);
    const DenseTensor& want = plain.GetTensor(name);
    return want.initialized() ? Difference(subject.GetTensor(name), want, tolerance_) : "";
  }

  // Keeping every variable at once would undo the fusions, so this keeps one at a time, and
  // bisects.
  [[noreturn]] void ReportFirst(const std::string& output, std::string difference) const {
    const Progress progress("searching");
    Value suspect = {last_writer_.at(output), output};
    std::set<Value> cleared;
    while (true) {
      std::vector<Value> candidates;
      std::ranges::copy_if(
          AncestorsOf(suspect.first), std::back_inserter(candidates),
          [&](const Value& value) { return !cleared.contains(value) && CanProbe(value); });
      if (candidates.empty()) break;
      const Value& middle = candidates[candidates.size() / 2];
      if (std::string found = Probe(middle.second); !found.empty()) {
        suspect = middle;
        difference = std::move(found);
      } else {
        cleared.merge(AncestorsOf(middle.first));
        cleared.insert(middle);
      }
    }
    Fail(StatusCode::kInternal, "output '", output,
         "' differs from that of the plain CPU kernels. The first op that differs is ",
         model_.program.blocks[0].ops[suspect.first].type, ", which writes '", suspect.second,
         "': ", difference);
  }

  const RunArguments& arguments_;
  const double tolerance_;
  NamedModel named_;
  Model model_;
  NamedTensors inputs_;
  std::map<std::string, size_t> last_writer_;
  std::vector<std::vector<Value>> sources_;  // of each op
};

}  // namespace

void Verify(const RunArguments& arguments, double tolerance) {
  Verifier(arguments, tolerance).Run();
}

}  // namespace scull::cli
