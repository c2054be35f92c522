#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "api/cli/commands.h"
#include "api/cli/inputs.h"
#include "api/cli/text.h"
#include "framework/core/complex_types.h"
#include "framework/formats/atomic_file.h"
#include "framework/formats/file_kind.h"
#include "framework/formats/npy.h"
#include "framework/os/path.h"

namespace scull::cli {
namespace {

constexpr int64_t kMostListed = 12;

std::string RangeOf(std::span<const double> values) {
  const auto [least, most] = std::ranges::minmax(values);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return StrCat("min ", least, ", max ", most, ", mean ", sum / static_cast<double>(values.size()));
}

std::string SummarizeComplex(const DenseTensor& tensor) {
  const auto parts = ToVector<double>(TransDataType(PartsOf(tensor), DataType::kFloat64));
  std::vector<std::string> listed;
  std::vector<double> magnitudes;
  for (size_t i = 0; i < parts.size(); i += 2) {
    if (tensor.numel() > kMostListed) {
      magnitudes.push_back(std::hypot(parts[i], parts[i + 1]));
    } else {
      listed.push_back(absl::StrFormat("%g%+gj", parts[i], parts[i + 1]));
    }
  }
  return listed.empty() ? "magnitude " + RangeOf(magnitudes)
                        : "[" + absl::StrJoin(listed, ", ") + "]";
}

// All the values of a small tensor, or the range of a large one.
std::string Summarize(const DenseTensor& tensor) {
  const DataType dtype = tensor.dtype();
  const bool is_exotic = dtype == DataType::kFloat8E4M3FN || dtype == DataType::kFloat8E5M2;
  if (tensor.numel() == 0 || is_exotic) return {};
  if (IsComplex(dtype)) return SummarizeComplex(tensor);
  if (tensor.numel() <= kMostListed && !IsFloatingPoint(dtype)) {
    return StrCat(ToVector<int64_t>(TransDataType(tensor, DataType::kInt64)));
  }
  const DenseTensor reals = TransDataType(tensor, DataType::kFloat64);
  const std::span values(reals.data<double>(), reals.numel());
  if (tensor.numel() <= kMostListed) return "[" + absl::StrJoin(values, ", ") + "]";
  return RangeOf(values);
}

// The levels of a LoD, with "..." for the middle of a long one.
std::string Summarize(const LoD& lod) {
  constexpr size_t kListedAtEachEnd = 6;
  std::string text = lod.empty() ? "" : "  LoD";
  for (const std::span<const size_t> offsets : lod) {
    text += offsets.size() <= 2 * kListedAtEachEnd
                ? StrCat(" ", absl::StrJoin(offsets, ","))
                : StrCat(" ", absl::StrJoin(offsets.first(kListedAtEachEnd), ","), ",...,",
                         absl::StrJoin(offsets.last(kListedAtEachEnd), ","));
  }
  return text;
}

// A line for each level, as --lod takes it. An earlier run's file would describe another output.
void WriteLoD(const std::filesystem::path& path, const LoD& lod) {
  if (lod.empty()) {
    std::error_code error;
    std::filesystem::remove(path, error);
    SCULL_ENFORCE(!error, "cannot remove '", AsText(path), "': ", error.message());
    return;
  }
  AtomicFile file(AsText(path));
  for (const std::vector<size_t>& offsets : lod) file.Write(absl::StrJoin(offsets, ",") + "\n");
  file.Commit();
}

void WriteOutputs(const std::vector<DenseTensor>& outputs, const RunArguments& arguments) {
  const std::filesystem::path folder = AsPath(arguments.output_folder);
  MakeFolder(arguments.output_folder);
  for (size_t i = 0; i < outputs.size(); ++i) {
    WriteNpy(AsText(folder / StrCat("output_", i, ".npy")), outputs[i]);
    if (arguments.writes_lod) WriteLoD(folder / StrCat("output_", i, ".lod"), outputs[i].lod());
  }
}

std::vector<std::string> ReadLabels(const std::string& path, int64_t classes) {
  const std::string bytes = ByteSource::File(path).ReadAll();
  const std::string text(WithoutByteOrderMark(bytes));
  SCULL_ENFORCE(IsText(text) && simdjson::validate_utf8(text), "'", path,
                "' is not UTF-8 text; save it as UTF-8");
  std::vector<std::string> labels =
      absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
  for (std::string& label : labels) absl::StripAsciiWhitespace(&label);
  SCULL_ENFORCE(std::ssize(labels) == classes, "'", path, "' has ", labels.size(),
                " labels, one a line, and the model has ", classes, " classes");
  return labels;
}

// The best classes of each sample: its number, then the class, its score and its label.
std::vector<std::vector<std::string>> TopClasses(const DenseTensor& output,
                                                 const RunArguments& arguments) {
  constexpr int kTopWithLabelsAlone = 5;
  const int64_t classes = output.rank() >= 2 ? output.dims()[1] : 0;
  SCULL_ENFORCE(
      classes > 0 && output.dims().Product(2, output.rank()) == 1,
      "--top and --labels need scores of shape [samples, classes], and the first output is ",
      output);
  const auto labels = arguments.labels_file.empty() ? std::vector<std::string>(classes)
                                                    : ReadLabels(arguments.labels_file, classes);
  const int64_t top =
      std::min<int64_t>(arguments.top > 0 ? arguments.top : kTopWithLabelsAlone, classes);
  const DenseTensor reals = TransDataType(output, DataType::kFloat64);
  std::vector<std::vector<std::string>> rows = {{"sample", "class", "score"}};
  for (int64_t sample = 0; sample < output.dims()[0]; ++sample) {
    const double* scores = reals.data<double>() + sample * classes;
    std::vector<int64_t> order(classes);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, {}, [&](int64_t i) { return std::isnan(scores[i]) ? INFINITY : -scores[i]; });
    for (const int64_t i : std::span(order).first(top)) {
      rows.push_back({StrCat(sample), StrCat(i), absl::StrFormat("%.4f", scores[i]), labels[i]});
    }
  }
  return rows;
}

}  // namespace

void MakeFolder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(AsPath(folder), error);
  SCULL_ENFORCE(!error, "cannot make the folder '", folder, "': ", error.message());
}

void Run(const RunArguments& arguments) {
  NamedModel model(arguments);
  Predictor predictor = model.OpenPredictor();
  if (arguments.seed) predictor.SetSeed(*arguments.seed);
  NamedTensors inputs = ReadInputs(predictor, model, arguments);
  RequireAllInputs(predictor, inputs);
  SetLoDs(predictor, arguments, inputs);
  const std::vector<DenseTensor>& outputs = predictor.Run(inputs);
  if (!arguments.output_folder.empty()) WriteOutputs(outputs, arguments);
  if (arguments.top > 0 || !arguments.labels_file.empty()) {
    return PrintTable(TopClasses(predictor.Output(0), arguments));
  }

  std::vector<std::vector<std::string>> rows;
  for (size_t i = 0; i < outputs.size(); ++i) {
    rows.push_back({StrCat(i), predictor.outputs()[i].name, ToString(outputs[i]),
                    Summarize(outputs[i]) + Summarize(outputs[i].lod())});
  }
  PrintTable(rows);
}

}  // namespace scull::cli
