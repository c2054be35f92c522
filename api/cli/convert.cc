#include <filesystem>

#include "api/cli/commands.h"
#include "api/cli/progress.h"
#include "api/cli/recipe.h"
#include "api/cli/text.h"
#include "api/save.h"
#include "framework/formats/model_files.h"

namespace scull::cli {

void Convert(const RunArguments& source, const ConvertArguments& arguments) {
  if (arguments.folder.empty()) throw UsageError("OUT must name a folder");
  const WeightsLayout layout = arguments.weights == "combined"   ? WeightsLayout::kCombined
                               : arguments.weights == "separate" ? WeightsLayout::kSeparate
                                                                 : WeightsLayout::kSafetensors;
  namespace fs = std::filesystem;
  const fs::path from = FindModelFiles(source.model, source.options.params).folder;
  std::error_code absent;
  SCULL_ENFORCE(!fs::equivalent(from, arguments.folder, absent), "'", arguments.folder,
                "' is the model's own folder, whose files could be lost; name another");
  std::optional<Progress> progress(std::in_place, "converting");
  Model model = LoadModel(source.model, source.options.params);
  // Python tracebacks are often larger than the weights.
  for (Block& block : model.program.blocks) {
    for (OpDesc& op : block.ops) op.attrs.erase("op_callstack");
  }
  const bool has_prefix = layout != WeightsLayout::kSeparate;
  SaveModel(model, arguments.folder + (has_prefix ? "/model" : ""), {layout, arguments.fp16});
  for (const char* settings : kSettingsFiles) {
    if (!fs::is_regular_file(from / settings, absent)) continue;
    fs::remove(fs::path(arguments.folder) / settings);
    fs::copy_file(from / settings, fs::path(arguments.folder) / settings);
  }
  progress.reset();
  PrintLine(
      StrCat("wrote the program and ", model.weights.size(), " weights to ", arguments.folder));
}

}  // namespace scull::cli
