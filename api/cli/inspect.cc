#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <cstdio>

#include "api/cli/commands.h"
#include "api/cli/named_model.h"
#include "api/cli/text.h"
#include "api/compiled_model.h"
#include "framework/core/device_registry.h"
#include "framework/program/verifier.h"
#include "framework/registry/op_table.h"
#include "ops/import/fused/lowering.h"

namespace scull::cli {
namespace {

struct Report {
  std::string format;
  std::string producer;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  int64_t weight_count = 0;
  double parameters = 0;
  double weight_bytes = 0;
  std::map<std::string, int> ops = {};
  std::vector<std::string> missing_ops = {};
  std::vector<std::string> cpu_fallback_ops = {};
  // After the passes: how many ops of each type stay on their plain kernels for each reason.
  std::optional<std::map<std::pair<std::string, std::string>, int>> plain_ops = {};
};

void CountWeights(const Program& program, Report& report) {
  for (const auto& [name, var] : program.blocks[0].vars) {
    if (!var.persistable || var.kind != VarKind::kDenseTensor) continue;
    double count = var.dims ? 1 : 0;
    for (const int64_t size : var.dims.value_or(LongList())) {
      count *= std::max(0.0, static_cast<double>(size));
    }
    ++report.weight_count;
    report.parameters += count;
    report.weight_bytes += count * static_cast<double>(SizeOf(var.dtype));
  }
}

Report Examine(const RunArguments& arguments, bool optimized) {
  const Place& place = arguments.options.place;
  if (!HasDeviceKind(place.kind())) MakeDeviceContext(place, {});  // throws the reason
  NamedModel model(arguments);
  const ModelSource source = model.OpenSource();
  const Program& program = source.program;
  const int64_t version = program.version;
  Report report{source.format,
                version < 1'000'000 ? ""
                                    : StrCat("Paddle ", version / 1'000'000, ".",
                                             version / 1000 % 1000, ".", version % 1000),
                DescribeVariables(program, program.InputNames()),
                DescribeVariables(program, program.OutputNames())};
  CountWeights(program, report);
  std::vector<PlainOp> plain_ops;
  const auto compiled = optimized ? Compile(source, {.place = place}, {}, {}, &plain_ops) : nullptr;
  for (const Block& block : (compiled ? compiled->program : program).blocks) {
    for (const OpDesc& op : block.ops) ++report.ops[op.type];
  }
  if (optimized) report.plain_ops.emplace();
  for (const PlainOp& op : plain_ops) ++(*report.plain_ops)[{op.type, op.reason}];
  report.missing_ops = MissingOps(program);
  for (const auto& [type, count] : report.ops) {
    if (OpRegistry::Has(type) && !OpRegistry::Schema(type).runs_on_host && !IsLoweredOp(type) &&
        !HasKernelOn(type, place)) {
      report.cpu_fallback_ops.push_back(type);
    }
  }
  return report;
}

std::string ToJson(const std::vector<TensorInfo>& infos) {
  std::vector<std::string> items;
  for (const TensorInfo& info : infos) {
    const bool has_dtype = info.dtype != DataType::kUndefined;
    items.push_back(JsonObject({{"name", JsonString(info.name)},
                                {"dtype", has_dtype ? JsonString(ToString(info.dtype)) : "null"},
                                {"shape", info.dims ? StrCat(*info.dims) : "null"}}));
  }
  return JsonList(items);
}

std::string ToJson(const Report& report) {
  JsonMembers ops;
  for (const auto& [type, count] : report.ops) ops.emplace_back(type, JsonNumber(count));
  JsonMembers members = {
      {"format", JsonString(report.format)},
      {"producer", report.producer.empty() ? "null" : JsonString(report.producer)},
      {"inputs", ToJson(report.inputs)},
      {"outputs", ToJson(report.outputs)},
      {"parameters", JsonNumber(report.parameters)},
      {"weight_bytes", JsonNumber(report.weight_bytes)},
      {"ops", JsonObject(ops)},
      {"missing_ops", JsonStrings(report.missing_ops)},
      {"cpu_fallback_ops", JsonStrings(report.cpu_fallback_ops)}};
  if (!report.plain_ops) return JsonObject(members);
  std::vector<std::string> plain_ops;
  for (const auto& [op, count] : *report.plain_ops) {
    plain_ops.push_back(JsonObject({{"type", JsonString(op.first)},
                                    {"count", JsonNumber(count)},
                                    {"reason", JsonString(op.second)}}));
  }
  members.emplace_back("plain_ops", JsonList(plain_ops));
  return JsonObject(members);
}

void Print(const Report& report) {
  std::vector<std::vector<std::string>> rows = {
      {"format", report.format + (report.producer.empty() ? "" : ", from " + report.producer)}};
  const auto add_tensors = [&](const char* label, const std::vector<TensorInfo>& infos) {
    for (size_t i = 0; i < infos.size(); ++i) {
      const TensorInfo& info = infos[i];
      rows.push_back(
          {StrCat(label, " ", i),
           StrCat(info.name, "  ", info.dtype == DataType::kUndefined ? "" : ToString(info.dtype),
                  info.dims ? StrCat(*info.dims) : "")});
    }
  };
  add_tensors("input", report.inputs);
  add_tensors("output", report.outputs);
  rows.push_back(
      {"weights", absl::StrFormat("%.0f parameters in %d tensors, %.2f MiB", report.parameters,
                                  report.weight_count, report.weight_bytes / (1 << 20))});
  rows.push_back({"missing ops",
                  report.missing_ops.empty() ? "none" : absl::StrJoin(report.missing_ops, ", ")});
  if (!report.cpu_fallback_ops.empty()) {
    rows.push_back({"on the CPU", absl::StrJoin(report.cpu_fallback_ops, ", ")});
  }
  PrintTable(rows);

  std::vector<std::pair<std::string, int>> ops(report.ops.begin(), report.ops.end());
  std::ranges::stable_sort(ops, std::greater(), &std::pair<std::string, int>::second);
  PrintLine("ops");
  for (const auto& [type, count] : ops) PrintLine(absl::StrFormat("%7d  %s", count, type));
  if (!report.plain_ops) return;
  PrintLine(report.plain_ops->empty() ? "no op stays on a plain kernel" : "on plain kernels");
  for (const auto& [op, count] : *report.plain_ops) {
    PrintLine(absl::StrFormat("%7d  %s: %s", count, op.first, op.second));
  }
}

}  // namespace

void Inspect(const RunArguments& arguments, bool optimized, bool json) {
  if (IsWeightsFile(arguments.model)) return InspectWeights(arguments.model, json);
  const Report report = Examine(arguments, optimized);
  if (json) {
    std::puts(ToJson(report).c_str());
  } else {
    Print(report);
  }
}

}  // namespace scull::cli
