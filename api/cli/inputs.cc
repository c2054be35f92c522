#include "api/cli/inputs.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>

#include "api/cli/arrays.h"
#include "api/cli/pictures/read.h"
#include "api/cli/settings/settings.h"
#include "api/cli/text.h"
#include "framework/core/log.h"
#include "framework/core/names.h"
#include "framework/formats/file_kind.h"
#include "framework/formats/npy.h"
#include "framework/os/path.h"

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
std::optional<Assignment> SplitIfNamed(const Predictor& predictor, const std::string& argument) {
  const std::vector<std::string> names = NamesOf(predictor.inputs());
  for (const std::string& name : names) {
    if (argument.starts_with(name + "=")) return {{name, argument.substr(name.size() + 1)}};
  }
  std::error_code unreadable;
  const size_t equals = argument.find('=');
  if (equals != std::string::npos && !std::filesystem::exists(AsPath(argument), unreadable)) {
    const std::string name = argument.substr(0, equals);
    Fail(StatusCode::kNotFound, "the model has no input '", name, "'; it has ", QuotedList(names),
         DidYouMean(name, names));
  }
  return std::nullopt;
}

// NAME= may be left out if only one input can be meant.
Assignment Split(const Predictor& predictor, const std::string& argument) {
  if (const auto named = SplitIfNamed(predictor, argument)) return *named;
  const std::vector<std::string> names = NamesOf(predictor.inputs());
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

Recipe ChooseRecipe(const TensorInfo& input, const NamedModel& model,
                    const PictureArguments& given) {
  Recipe recipe = ReadRecipe(model.tree(), AsPath(model.folder())).value_or(Recipe());
  if (!recipe.settles_size) recipe.before.push_back(ResizeAsDeclared(input));
  if (TakesGray(input) && recipe.final_channels.empty()) recipe.channel_order = "gray";
  if (!given.size.empty()) {
    const std::vector<int64_t> sides = ParseCounts(given.size, "--size");
    if (sides.size() > 2 || std::ranges::min(sides) == 0) {
      throw UsageError("--size takes HEIGHT,WIDTH, or one number for both, from 1 up");
    }
    recipe.before = {[size = Size{sides.front(), sides.back()},
                      filter = recipe.filter](Picture& picture) { picture.Resize(size, filter); }};
    recipe.after.clear();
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
DenseTensor PictureInput(const TensorInfo& input, const std::string& path, const NamedModel& model,
                         const PictureArguments& given, NamedTensors& implied) {
  Picture picture{ReadPicture(path)};
  DenseTensor tensor = Prepare(picture, ChooseRecipe(input, model, given), input);
  PrintNote(StrCat(input.name, ": ", path, " as ", picture.steps));
  const auto pair = [](auto y, auto x) {
    return MakeTensor<float>({1, 2}, {static_cast<float>(y), static_cast<float>(x)});
  };
  implied[kShapeInput] = pair(picture.resized.height, picture.resized.width);
  implied[kScaleInput] = pair(picture.zoom.y, picture.zoom.x);
  return tensor;
}

// The arrays that are named as inputs, or as the one that NAME= gives. A lone array may have any
// name.
NamedTensors NpzInputs(const Predictor& predictor, const std::string& argument) {
  const std::optional<Assignment> named = SplitIfNamed(predictor, argument);
  const std::string path = named ? named->value : argument;
  const std::vector<std::string> wanted =
      named ? std::vector{named->name} : NamesOf(predictor.inputs());
  Npz arrays(path);
  NamedTensors inputs;
  for (const std::string& name : wanted) {
    if (arrays.Has(name)) inputs.emplace(name, arrays.Take(name));
  }
  const std::vector<std::string> unused = arrays.names();
  if (inputs.empty() && unused.size() == 1) {
    return {{Split(predictor, argument).name, arrays.Take(unused[0])}};
  }
  SCULL_ENFORCE(!inputs.empty(), "'", path, "' holds the arrays ", QuotedList(unused),
                "; save them under the names of the inputs, ", QuotedList(wanted));
  if (!named && !unused.empty()) {
    Warn(Printable(StrCat("no input takes ", QuotedList(unused), " of '", path, "'")));
  }
  return inputs;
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

NamedTensors ReadInputs(const Predictor& predictor, const NamedModel& model,
                        const RunArguments& arguments) {
  NamedTensors inputs;
  NamedTensors implied;
  const auto fresh = [&](const std::string& name) -> const TensorInfo& {
    if (inputs.contains(name)) throw UsageError(StrCat("input '", name, "' is given twice"));
    return *std::ranges::find(predictor.inputs(), name, &TensorInfo::name);
  };
  for (const std::string& argument : arguments.inputs) {
    const std::string path =
        SplitIfNamed(predictor, argument).value_or(Assignment{"", argument}).value;
    const ByteSource file = ByteSource::File(path);
    if (KindOf(file) == FileKind::kArchive) {
      for (const auto& [name, array] : NpzInputs(predictor, argument)) {
        inputs.emplace(name, InWidthOf(fresh(name), array, path));
      }
      continue;
    }
    const TensorInfo& input = fresh(Split(predictor, argument).name);
    const bool is_npy = KindOf(file) == FileKind::kNpy;
    SCULL_ENFORCE(is_npy || IsPicture(file), "'", path, "' is not a .npy or .npz file, nor a ",
                  kPictureFormats, " picture; convert it, or write an array with numpy.save");
    inputs[input.name] = is_npy ? InWidthOf(input, ReadNpy(path), path)
                                : PictureInput(input, path, model, arguments.picture, implied);
  }
  if (implied.empty() && arguments.picture != PictureArguments()) {
    throw UsageError("--size, --mean and the like are for pictures, and no input is one");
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

std::vector<NamedTensors> MakeInputSets(const Predictor& predictor, const NamedModel& model,
                                        const RunArguments& arguments,
                                        const std::vector<std::string>& shapes) {
  const NamedTensors files = ReadInputs(predictor, model, arguments);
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
