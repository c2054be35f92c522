#include <filesystem>

#include "api/cli/commands.h"
#include "api/cli/named_model.h"
#include "api/cli/progress.h"
#include "api/cli/settings/settings.h"
#include "api/cli/text.h"
#include "api/narrow_weights.h"
#include "api/save.h"
#include "framework/formats/atomic_file.h"
#include "framework/os/path.h"

namespace scull::cli {

void Convert(const RunArguments& source, const ConvertArguments& arguments) {
  if (arguments.folder.empty()) throw UsageError("OUT must name a folder");
  const WeightsLayout layout = arguments.weights == "combined"   ? WeightsLayout::kCombined
                               : arguments.weights == "separate" ? WeightsLayout::kSeparate
                                                                 : WeightsLayout::kSafetensors;
  namespace fs = std::filesystem;
  NamedModel named(source);
  std::error_code absent;
  SCULL_ENFORCE(!fs::equivalent(AsPath(named.folder()), AsPath(arguments.folder), absent), "'",
                arguments.folder,
                "' is the model's own folder, whose files could be lost; name another");
  std::optional<Progress> progress(std::in_place, "converting");
  ModelSource opened = named.OpenSource(DebugAttrs::kKeep);
  Model model{std::move(opened.program), opened.load_weights(CPUPlace())};
  // Python tracebacks are often larger than the weights.
  for (Block& block : model.program.blocks) {
    for (OpDesc& op : block.ops) op.attrs.erase("op_callstack");
  }
  const int matrices = arguments.int8 ? StoreAsInt8(model) : 0;
  const bool has_prefix = layout != WeightsLayout::kSeparate;
  SaveModel(model, arguments.folder + (has_prefix ? "/model" : ""), {layout, arguments.fp16});
  for (const fs::path& settings : FindSettings(named.tree(), AsPath(named.folder()))) {
    if (!named.tree().IsRegular(settings)) continue;
    const fs::path path = AsPath(arguments.folder) / settings.filename();
    fs::remove(path);  // it may be a link to the original
    AtomicFile copy(AsText(path));
    copy.Write(named.tree().Open(settings).ReadAll());
    copy.Commit();
  }
  progress.reset();
  PrintLine(
      StrCat("wrote the program and ", model.weights.size(), " weights to ", arguments.folder));
  if (arguments.int8) PrintLine(StrCat("linear layers that now have int8 weights: ", matrices));
}

}  // namespace scull::cli
