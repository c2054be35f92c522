#include "api/cli/settings/settings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <simdjson.h>
#include <yaml-cpp/yaml.h>

#include "api/cli/settings/toolkits.h"
#include "api/cli/text.h"
#include "framework/core/log.h"
#include "framework/core/names.h"
#include "framework/formats/file_kind.h"
#include "framework/os/path.h"

namespace scull::cli {
namespace {

namespace fs = std::filesystem;
using YAML::Node;

// What the toolkits export, without the extension. Any other name comes after these.
constexpr std::string_view kUsualNames[] = {"inference", "infer_cfg", "deploy"};

constexpr uint64_t kMostBytes = 32 << 20;
constexpr size_t kMostItems = 100;  // steps in a file, keys in a step, or numbers in a key

// Where in a file the steps are, and whose they are if several toolkits use a step's name.
struct StepList {
  const char* path;
  Toolkit toolkit;
  bool is_for_training = false;
};
constexpr StepList kStepLists[] = {
    {"Preprocess", AddDetectionStep},
    {"PreProcess.transform_ops", AddOcrStep},
    {"Deploy.transforms", AddSegmentationStep},
    {"RecPreProcess.transform_ops", AddClassificationStep},
    {"DetPreProcess.transform_ops", AddDetectionStep},
    {"Infer.transforms", AddClassificationStep, true},
    {"Eval.dataset.transforms", AddOcrStep, true},
};

struct WrittenStep {
  friend bool operator==(const WrittenStep&, const WrittenStep&) = default;

  std::string name;
  Keys::Values values;
};

struct Settings {
  std::vector<WrittenStep> steps = {};
  Recipe recipe = {};
  std::vector<std::string> not_applied = {};
};

// Null if it is not there. Of two keys with one name the last counts, as in Python.
Node Find(Node node, const std::string& path) {
  for (const auto& key : absl::StrSplit(path, '.')) {
    Node found;
    for (const auto& entry : node.IsMap() ? node : Node()) {
      if (entry.first.Scalar() == key) found.reset(entry.second);
    }
    node.reset(found);
  }
  return node;
}

// YAML's aliases let a small file repeat a value many times over, so all that is copied is bounded.
std::string TextOf(const Node& node) { return node.Scalar().substr(0, 256); }

Keys::Values ValuesOf(const Node& step) {
  SCULL_ENFORCE(step.IsMap() || step.IsNull(), "a step has '", TextOf(step), "' in place of keys");
  SCULL_ENFORCE_LE(step.size(), kMostItems, "keys of a step");
  Keys::Values values;
  for (const auto& entry : step) {
    const std::string key = TextOf(entry.first);
    values.erase(key);
    if (entry.second.IsNull()) continue;
    std::vector<std::string>& items = values[key];
    if (!entry.second.IsSequence()) {
      items.push_back(TextOf(entry.second));
      continue;
    }
    for (size_t i = 0; i < std::min(entry.second.size(), kMostItems); ++i) {
      items.push_back(TextOf(entry.second[i]));
    }
  }
  return values;
}

// A step is written as {type: NAME, KEY: VALUE}, or as {NAME: {KEY: VALUE}}.
std::vector<WrittenStep> StepsIn(const Node& list) {
  SCULL_ENFORCE(list.IsSequence(), "its steps are not a list");
  std::vector<WrittenStep> steps;
  const auto add = [&](const Node& name, const Node& keys) {
    SCULL_ENFORCE_LT(steps.size(), kMostItems, "number of steps");
    steps.push_back({TextOf(name), ValuesOf(keys)});
    steps.back().values.erase("type");
  };
  for (const Node& entry : list) {
    if (!entry.IsMap()) {
      add(entry, Node());
    } else if (const Node type = Find(entry, "type"); !type.IsNull()) {
      add(type, entry);
    } else {
      for (const auto& step : entry) add(step.first, step.second);
    }
  }
  return steps;
}

void AddStep(const WrittenStep& step, Toolkit own, Draft& draft,
             std::vector<std::string>& not_applied) try {
  Keys keys(step.values);
  for (const Toolkit toolkit : {own, AddOcrStep, AddFormulaStep, AddClassificationStep,
                                AddDetectionStep, AddSegmentationStep}) {
    if (!toolkit(step.name, keys, draft)) continue;
    for (const std::string& key : keys.NotApplied()) {
      not_applied.push_back(StrCat("key ", key, " of step ", step.name));
    }
    return;
  }
  not_applied.push_back(StrCat("step ", step.name));
} catch (...) {
  RethrowWithContext(StrCat("in step ", step.name, ", "));
}

Settings Interpret(const Node& file) {
  SCULL_ENFORCE(!Find(file, "Global").IsScalar(), "Global has no keys");
  const std::string model = TextOf(Find(file, "Global.model_name"));
  const auto is_there = [&](const StepList& list) { return !Find(file, list.path).IsNull(); };
  const StepList* list = std::ranges::find_if(kStepLists, is_there);
  if (list == std::end(kStepLists)) {
    // PaddleX has this model's steps in its code, and none in its file.
    SCULL_ENFORCE(model == "UVDoc", "it lists no steps");
    return {.recipe = {.channel_order = "bgr"}};
  }
  const auto is_rival = [&](const StepList& other) {
    return !other.is_for_training && is_there(other);
  };
  SCULL_ENFORCE(std::none_of(list + 1, std::end(kStepLists), is_rival),
                "it lists steps for more than one model");

  Settings settings{StepsIn(Find(file, list->path))};
  const Node after = Find(file, "PostProcess");
  Draft draft{.paddlex_model = list->is_for_training ? "" : model,
              .makes_features = after.IsMap() && after["NormalizeFeatures"]};
  // PaddleSeg works in floats from the start, but not for matting, which has a step to load.
  if (list->toolkit == AddSegmentationStep && !draft.is_paddlex() &&
      std::ranges::count(settings.steps, "LoadImages", &WrittenStep::name) == 0) {
    draft.recipe.before = {
        [](Picture& picture) { picture.image = picture.image.As(DataType::kFloat32); }};
  }
  for (const WrittenStep& step : settings.steps) {
    AddStep(step, list->toolkit, draft, settings.not_applied);
  }
  if (const Node section = Find(file, "PreProcess"); section.IsMap()) {
    for (const auto& entry : section) {
      const std::string key = TextOf(entry.first);
      if (key != "transform_ops") settings.not_applied.push_back("key " + key + " of PreProcess");
    }
  }
  settings.recipe = std::move(draft.recipe);
  return settings;
}

Settings Read(const ByteSource& file, bool is_json) {
  SCULL_ENFORCE_LE(file.size(), kMostBytes, "bytes in the file");
  // Text copied from a web page has no-break spaces.
  std::string text = absl::StrReplaceAll(WithLineFeeds(file.ReadAll()), {{"\xc2\xa0", " "}});
  // JSON is YAML once its escaped surrogates are spelt out.
  if (is_json) {
    const simdjson::padded_string json(WithoutByteOrderMark(text));
    simdjson::dom::parser parser;
    text = simdjson::minify(parser.parse(json));
  }
  return Interpret(YAML::Load(text));
}

ptrdiff_t RankOf(const fs::path& path) {
  if (path.extension() == ".json") return std::ssize(kUsualNames) + 1;
  return std::ranges::find(kUsualNames, absl::AsciiStrToLower(AsText(path.stem()))) - kUsualNames;
}

// A model's folder may hold YAML and JSON files that have nothing to do with it.
bool IsSettings(const FileTree& tree, const fs::path& path) {
  const std::string name = absl::AsciiStrToLower(AsText(path.filename()));
  const bool is_yaml = name.ends_with(".yml") || name.ends_with(".yaml");
  if ((!is_yaml && !name.ends_with("config.json")) || !tree.IsFile(path)) return false;
  if (RankOf(path) < std::ssize(kUsualNames) || name == "preprocessor_config.json") return true;
  try {
    const std::string text = absl::AsciiStrToLower(tree.Open(path).ReadPrefix(kMostBytes));
    return absl::StrContains(text, "preprocess") || absl::StrContains(text, "transforms");
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<fs::path> FindSettings(const FileTree& tree, const fs::path& folder) {
  std::vector<fs::path> paths = tree.List(folder);
  std::erase_if(paths, [&](const fs::path& path) { return !IsSettings(tree, path); });
  // Of two with the same stem, .yml comes before .yaml.
  std::ranges::sort(paths, {}, [](const fs::path& path) {
    return std::tuple(RankOf(path), path.extension() != ".yml", path);
  });
  return paths;
}

std::optional<Recipe> ReadRecipe(const FileTree& tree, const fs::path& folder) {
  std::optional<Settings> chosen;
  for (const fs::path& path : FindSettings(tree, folder)) {
    const auto warn = [&](const std::string& what, const std::string& why) {
      Warn(Printable(StrCat(what, " in '", AsText(path), "' is not applied", why)));
    };
    try {
      Settings settings = Read(tree.Open(path), path.extension() == ".json");
      if (chosen) {  // PaddleX's models are published with the same steps in two files
        SCULL_ENFORCE(settings.steps == chosen->steps, chosen->recipe.source, " comes first");
        continue;
      }
      for (const std::string& part : settings.not_applied) warn(part, "");
      settings.recipe.source = AsText(path.filename());
      chosen = std::move(settings);
    } catch (const std::exception& error) {
      warn("the preprocessing", StrCat(": ", error.what()));
    }
  }
  return chosen ? std::optional(chosen->recipe) : std::nullopt;
}

}  // namespace scull::cli
