#include "api/cli/inputs.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "api/cli/picture.h"
#include "api/cli/progress.h"
#include "api/cli/recipe.h"
#include "api/cli/text.h"
#include "framework/core/log.h"
#include "framework/core/names.h"
#include "framework/formats/file_kind.h"
#include "framework/formats/model_files.h"
#include "framework/formats/npy.h"

namespace scull::cli {
namespace {

struct Assignment {
  std::string name;
  std::string value;
};

// The two inputs through which PaddleDetection's models map boxes back to the picture.
constexpr const char* kShapeInput = "im_shape";
constexpr const char* kScaleInput = "scale_factor";

// Leaves those two out, unless nothing else is there.
std::vector<std::string> WithoutImplied(const std::vector<std::string>& names) {
  std::vector<std::string> rest = names;
  std::erase_if(rest, [](const auto& name) { return name == kShapeInput || name == kScaleInput; });
  return rest.empty() ? names : rest;
}

// Splits NAME=VALUE. Both a name and a path may hold '=', so the model's own names are tried first.
Assignment Split(const Predictor& predictor, const std::string& argument) {
  const std::vector<std::string> names = NamesOf(predictor.inputs());
  for (const std::string& name : names) {
    if (argument.starts_with(name + "=")) return {name, argument.substr(name.size() + 1)};
  }
  std::error_code unreadable;
  const size_t equals = argument.find('=');
  if (equals != std::string::npos && !std::filesystem::exists(argument, unreadable)) {
    const std::string name = argument.substr(0, equals);
    Fail(StatusCode::kNotFound, "the model has no input '", name, "'; it has ", QuotedList(names),
         DidYouMean(name, names));
  }
  const std::vector<std::string> meant = WithoutImplied(names);
  SCULL_ENFORCE(meant.size() == 1, "write NAME=", argument,
                " to say which input is meant; the model has ", QuotedList(names));
  return {meant[0], argument};
}

std::vector<int64_t> ParseCounts(const std::string& text, const char* flag) {
  std::vector<int64_t> counts;
  if (text.empty()) return counts;
  for (const auto piece : absl::StrSplit(text, absl::ByAnyChar(",x"))) {
    if (!absl::SimpleAtoi(piece, &counts.emplace_back()) || counts.back() < 0) {
      throw UsageError(StrCat(flag, " takes counts with commas between them, not '", text, "'"));
    }
  }
  return counts;
}

std::vector<double> ParseReals(const std::string& text, const char* flag) {
  std::vector<double> reals;
  for (const auto piece : absl::StrSplit(text, ',')) {
    const std::optional<double> real = ParseReal(std::string(piece));
    if (!real) {
      throw UsageError(StrCat(flag, " takes numbers with commas between them, not '", text, "'"));
    }
    reals.push_back(*real);
  }
  return reals;
}

Recipe ChooseRecipe(const TensorInfo& input, const RunArguments& arguments) {
  const PictureArguments& given = arguments.picture;
  const std::string folder = FindModelFiles(arguments.model, arguments.options.params).folder;
  Recipe recipe = ReadRecipe(folder).value_or(RecipeFor(input));
  if (!given.size.empty()) {
    const std::vector<int64_t> sides = ParseCounts(given.size, "--size");
    if (sides.size() > 2 || std::ranges::min(sides) == 0) {
      throw UsageError("--size takes HEIGHT,WIDTH, or one number for both, from 1 up");
    }
    recipe.resize = [size = Size{sides.front(), sides.back()}](Size) { return size; };
    recipe.crop = {};
    recipe.pad = {};
  }
  if (!given.mean.empty()) recipe.mean = ParseReals(given.mean, "--mean");
  if (!given.deviation.empty()) recipe.deviation = ParseReals(given.deviation, "--std");
  if (!given.channel_order.empty()) recipe.channel_order = given.channel_order;
  if (!given.pixel_scale.empty()) {
    const std::optional<double> scale = ParseReal(given.pixel_scale);
    if (!scale) throw UsageError("--pixel-scale takes one number, or a fraction such as 1/255");
    recipe.pixel_scale = *scale;
  } else if (!given.mean.empty() && std::ranges::max(recipe.mean) > 255 * recipe.pixel_scale) {
    Warn("--mean is above every scaled pixel; for pixels of 0 to 255 add --pixel-scale 1");
  }
  return recipe;
}

// Also notes the inputs that the picture implies.
DenseTensor PictureInput(const TensorInfo& input, const std::string& path,
                         const RunArguments& arguments, NamedTensors& implied) {
  const Prepared picture = Prepare(ReadPicture(path), ChooseRecipe(input, arguments));
  std::fprintf(stderr, "%s\n",
               Printable(StrCat(input.name, ": ", path, " as ", picture.steps)).c_str());
  const auto height = static_cast<float>(picture.resized.height);
  const auto width = static_cast<float>(picture.resized.width);
  implied[kShapeInput] = MakeTensor<float>({1, 2}, {height, width});
  implied[kScaleInput] =
      MakeTensor<float>({1, 2}, {height / static_cast<float>(picture.original.height),
                                 width / static_cast<float>(picture.original.width)});
  return picture.tensor;
}

DDim DeclaredShape(const TensorInfo& input) {
  DDim dims = input.dims ? DDim(*input.dims) : DDim{-1, -1};
  if (!dims.empty() && dims[0] < 0) dims[0] = 1;
  SCULL_ENFORCE(dims.Product() >= 0, "input '", input.name,
                "' has no fixed shape: give it with -i or with --shape ", input.name, "=...");
  return dims;
}

// Reals spread over [0, 1), and integers that are valid as ids in any table of two rows or more.
DenseTensor MakeUp(DataType dtype, const DDim& dims) {
  DenseTensor tensor(DataType::kFloat32, dims);
  auto* values = tensor.mutable_data<float>();
  if (dtype == DataType::kUndefined) dtype = DataType::kFloat32;
  const float range = IsFloatingPoint(dtype) ? 1 : 2;
  uint32_t state = 1;
  std::generate_n(values, tensor.numel(), [&] {
    state = state * 1664525 + 1013904223;
    return static_cast<float>(state >> 8) * 0x1p-24F * range;
  });
  return TransDataType(tensor, dtype);
}

}  // namespace

Predictor OpenPredictor(const RunArguments& arguments) {
  const Progress progress("loading");
  return Predictor(arguments.model, arguments.options);
}

NamedTensors ReadInputs(const Predictor& predictor, const RunArguments& arguments) {
  NamedTensors inputs;
  NamedTensors implied;
  for (const std::string& argument : arguments.inputs) {
    const auto [name, path] = Split(predictor, argument);
    if (inputs.contains(name)) throw UsageError(StrCat("input '", name, "' is given twice"));
    const TensorInfo& input = *std::ranges::find(predictor.inputs(), name, &TensorInfo::name);
    const FileKind kind = KindOf(ByteSource::File(path));
    SCULL_ENFORCE(
        kind == FileKind::kNpy || kind == FileKind::kImage, "'", path,
        "' is not a .npy, JPEG or PNG file; convert it, or write an array with numpy.save");
    inputs[name] =
        kind == FileKind::kNpy ? ReadNpy(path) : PictureInput(input, path, arguments, implied);
  }
  if (implied.empty() && arguments.picture != PictureArguments()) {
    throw UsageError("--size, --mean and the like are for pictures, and no input is a JPEG or PNG");
  }
  for (const TensorInfo& input : predictor.inputs()) {
    if (implied.contains(input.name)) inputs.try_emplace(input.name, implied[input.name]);
  }
  return inputs;
}

void RequireAllInputs(const Predictor& predictor, const NamedTensors& given) {
  std::vector<std::string> missing = NamesOf(predictor.inputs());
  std::erase_if(missing, [&](const std::string& name) { return given.contains(name); });
  std::string flags;
  for (const std::string& name : WithoutImplied(missing)) flags += StrCat(" -i ", name, "=FILE");
  SCULL_ENFORCE(flags.empty(), "not every input has been set; add", flags);
}

void SetLoDs(const Predictor& predictor, const RunArguments& arguments, NamedTensors& inputs) {
  for (const std::string& argument : arguments.lods) {
    const auto [name, text] = Split(predictor, argument);
    const std::vector<int64_t> offsets = ParseCounts(text, "--lod");
    LoD lod = inputs[name].lod();
    lod.emplace_back(offsets.begin(), offsets.end());
    inputs[name].set_lod(std::move(lod));
  }
}

std::vector<NamedTensors> MakeInputSets(const Predictor& predictor, const RunArguments& arguments,
                                        const std::vector<std::string>& shapes) {
  const NamedTensors files = ReadInputs(predictor, arguments);
  std::map<std::string, std::vector<DDim>> shapes_of;
  size_t count = 1;
  for (const std::string& argument : shapes) {
    const auto [name, text] = Split(predictor, argument);
    if (files.contains(name)) {
      throw UsageError(StrCat("input '", name, "' has both -i and --shape"));
    }
    shapes_of[name].emplace_back(ParseCounts(text, "--shape"));
    count = std::max(count, shapes_of[name].size());
  }
  std::vector<NamedTensors> sets(count, files);
  for (size_t i = 0; i < count; ++i) {
    for (const TensorInfo& input : predictor.inputs()) {
      if (files.contains(input.name)) continue;
      const std::vector<DDim>& given = shapes_of[input.name];
      sets[i][input.name] =
          MakeUp(input.dtype, given.empty() ? DeclaredShape(input) : given[i % given.size()]);
    }
    SetLoDs(predictor, arguments, sets[i]);
  }
  return sets;
}

}  // namespace scull::cli
