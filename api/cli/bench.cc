#include <absl/strings/str_format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>

#include "api/cli/commands.h"
#include "api/cli/inputs.h"
#include "api/cli/progress.h"
#include "api/cli/text.h"
#include "framework/os/command/process.h"
#include "framework/os/path.h"

namespace scull::cli {
namespace {

template <typename Job>
double Milliseconds(const Job& job) {
  const auto start = std::chrono::steady_clock::now();
  job();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// Each op's fastest time in several runs, which is the one least disturbed.
Profile FastestProfile(Predictor& predictor, int runs) {
  Profile fastest = predictor.RunWithProfile();
  for (int run = 1; run < runs; ++run) {
    const Profile profile = predictor.RunWithProfile();
    for (size_t i = 0; i < std::min(profile.size(), fastest.size()); ++i) {
      fastest[i].seconds = std::min(fastest[i].seconds, profile[i].seconds);
    }
  }
  return fastest;
}

void PrintProfile(const Profile& profile) {
  const auto row = [](const OpTiming& op) -> std::vector<std::string> {
    return {absl::StrFormat("%9.3f", op.seconds * 1e3),
            op.flops > 0 ? absl::StrFormat("%7.1f", op.flops / op.seconds / 1e9) : "",
            op.type,
            op.kernel,
            ToString(op.place),
            op.output};
  };
  std::vector<std::vector<std::string>> rows = {
      {"       ms", "GFLOP/s", "op", "kernel", "place", "output"}};
  std::map<std::string, OpTiming> by_kernel;
  for (const OpTiming& op : profile) {
    rows.push_back(row(op));
    OpTiming& total = by_kernel
                          .try_emplace(StrCat(op.type, op.kernel, op.place),
                                       OpTiming{op.type, op.kernel, "all", op.place})
                          .first->second;
    total.seconds += op.seconds;
    total.flops += op.flops;
  }
  Profile totals;
  for (const auto& [key, total] : by_kernel) totals.push_back(total);
  std::ranges::sort(totals, std::greater(), &OpTiming::seconds);
  rows.emplace_back();
  for (const OpTiming& total : totals) rows.push_back(row(total));
  rows.emplace_back();
  PrintTable(rows);
}

// Chrome's trace events, which Perfetto opens.
std::string TraceEvents(const Profile& profile) {
  std::vector<std::string> events;
  for (const OpTiming& op : profile) {
    const std::string details = JsonObject({{"kernel", JsonString(op.kernel)},
                                            {"place", JsonString(ToString(op.place))},
                                            {"output", JsonString(op.output)},
                                            {"flops", JsonNumber(op.flops)}});
    events.push_back(JsonObject({{"name", JsonString(op.type)},
                                 {"ph", JsonString("X")},
                                 {"pid", "1"},
                                 {"tid", "1"},
                                 {"ts", JsonNumber(op.start_seconds * 1e6)},
                                 {"dur", JsonNumber(op.seconds * 1e6)},
                                 {"args", details}}));
  }
  return JsonList(events);
}

}  // namespace

void Bench(const RunArguments& run, const BenchArguments& arguments) {
  const double baseline_mib = PeakResidentMib();
  std::optional<NamedModel> model;
  std::optional<Predictor> predictor;
  const double open_ms =
      Milliseconds([&] { predictor.emplace(model.emplace(run).OpenPredictor()); });
  if (run.seed) predictor->SetSeed(*run.seed);
  const std::vector<NamedTensors> sets = MakeInputSets(*predictor, *model, run, arguments.shapes);
  const double first_ms = open_ms + Milliseconds([&] { predictor->Run(sets[0]); });

  std::vector<double> times(arguments.runs);
  std::optional<Progress> progress(std::in_place, "timing", arguments.runs);
  for (size_t i = 0; i < times.size(); ++i, progress->Advance()) {
    times[i] = Milliseconds([&] { predictor->Run(sets[(i + 1) % sets.size()]); });
  }
  progress.reset();
  std::ranges::sort(times);
  const double median_ms = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  const double p90_ms = times[times.size() * 9 / 10];
  const double peak_mib = PeakResidentMib();

  const Profile profile = FastestProfile(*predictor, arguments.profile ? arguments.runs : 1);
  double gflop = 0;
  for (const OpTiming& op : profile) gflop += op.flops / 1e9;
  if (!arguments.trace_file.empty()) {
    std::ofstream file(AsPath(arguments.trace_file), std::ios::binary);
    file << TraceEvents(predictor->RunWithProfile()) << std::endl;
    SCULL_ENFORCE(file.good(), "cannot write '", arguments.trace_file, "'");
  }

  if (arguments.json) {
    JsonMembers members = {{"first_result_ms", JsonNumber(first_ms)},
                           {"open_ms", JsonNumber(open_ms)},
                           {"median_ms", JsonNumber(median_ms)},
                           {"min_ms", JsonNumber(times.front())},
                           {"p90_ms", JsonNumber(p90_ms)},
                           {"runs", JsonNumber(arguments.runs)},
                           {"gflop", JsonNumber(gflop)},
                           {"peak_rss_mib", JsonNumber(peak_mib)},
                           {"baseline_rss_mib", JsonNumber(baseline_mib)}};
    if (arguments.profile) members.emplace_back("profile", TraceEvents(profile));
    std::puts(JsonObject(members).c_str());
    return;
  }
  if (arguments.profile) PrintProfile(profile);
  PrintTable({
      {"first result",
       absl::StrFormat("%.1f ms, of which %.1f to open the model", first_ms, open_ms)},
      {"median", absl::StrFormat("%.3f ms in %d runs (fastest %.3f, 90%% within %.3f)", median_ms,
                                 arguments.runs, times.front(), p90_ms)},
      {"work", absl::StrFormat("%.3f GFLOP, at %.1f GFLOP/s", gflop, gflop / median_ms * 1e3)},
      {"peak memory", absl::StrFormat("%.1f MiB", peak_mib)},
  });
}

}  // namespace scull::cli
