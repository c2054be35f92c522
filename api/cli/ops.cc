#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <cstdio>

#include "api/cli/commands.h"
#include "api/cli/text.h"
#include "framework/core/device_registry.h"
#include "framework/registry/op_table.h"
#include "ops/import/fused/lowering.h"

namespace scull::cli {
namespace {

using Strings = std::vector<std::string>;

Strings KernelTypes(const std::string& type, std::string_view kind) {
  const std::vector<KernelEntry> kernels = KernelsOf(type);
  Strings names;
  for (const DataType dtype : AllDataTypes()) {
    const auto serves = [&](const KernelEntry& kernel) {
      return (kernel.place_kind.empty() || kernel.place_kind == kind) &&
             std::ranges::count(DataTypesOf(kernel), dtype) > 0;
    };
    if (std::ranges::any_of(kernels, serves)) names.push_back(ToString(dtype));
  }
  return names;
}

std::string KernelSummary(const std::string& type, std::string_view kind) {
  const Strings names = KernelTypes(type, kind);
  if (names.size() + 1 < AllDataTypes().size()) return absl::StrJoin(names, ", ");
  return names.size() == AllDataTypes().size() ? "any" : "any of up to 8 bytes";
}

Strings Describe(const std::vector<SlotSpec>& slots) {
  Strings texts;
  for (const SlotSpec& slot : slots) {
    texts.push_back(StrCat(slot.name, slot.duplicable ? "..." : "", slot.dispensable ? "?" : ""));
  }
  return texts;
}

Strings Describe(const std::vector<AttrSpec>& attrs) {
  Strings texts;
  for (const AttrSpec& attr : attrs) {
    std::string& text = texts.emplace_back(StrCat(attr.name, ": ", attr.type));
    if (attr.default_value) text += StrCat(" = ", *attr.default_value);
    const std::span slots = std::span(attr.tensor_slots).subspan(1);
    if (!slots.empty()) text += StrCat(" (or input ", absl::StrJoin(slots, " or "), ")");
  }
  return texts;
}

Strings PirNames(const OpSchema& schema) {
  Strings names;
  for (const PirSpelling& pir : schema.pir) names.emplace_back(pir.name ? pir.name : schema.type);
  return names;
}

// A path as the compiler saw it. One of ours is given from the root of the source.
std::string SourceFile(const OpInfo& op, std::string_view path) {
  const size_t layer = path.rfind(path == op.at.file ? "ops/" : "kernels/");
  return std::string(op.traits.is_built_in && layer != path.npos ? path.substr(layer) : path);
}

Strings KernelFiles(const OpInfo& op) {
  Strings files;
  for (const KernelEntry& kernel : KernelsOf(op.schema.type)) {
    const std::string file = SourceFile(op, kernel.at.file);
    if (std::ranges::count(files, file) == 0) files.push_back(file);
  }
  return files;
}

std::string OpToJson(const std::string& type, const Strings& kinds) {
  const OpInfo& op = GetOpInfo(type);
  const OpSchema& schema = op.schema;
  JsonMembers kernels;
  for (const std::string& kind : kinds) {
    kernels.emplace_back(kind, JsonStrings(KernelTypes(type, kind)));
  }
  return JsonObject({{"doc", JsonString(schema.doc)},
                     {"inputs", JsonStrings(Describe(schema.inputs))},
                     {"attributes", JsonStrings(Describe(schema.attrs))},
                     {"outputs", JsonStrings(Describe(schema.outputs))},
                     {"pir", JsonStrings(PirNames(schema))},
                     {"kernels", JsonObject(kernels)},
                     {"lowered", IsLoweredOp(type) ? "true" : "false"},
                     {"declared_in", JsonString(SourceFile(op, op.at.file))},
                     {"computed_in", JsonStrings(KernelFiles(op))}});
}

// The lines that describe one op, each a label and its text.
std::vector<Strings> Facts(const OpSchema& schema, const Strings& kinds) {
  std::vector<Strings> rows = {{"inputs", absl::StrJoin(Describe(schema.inputs), ", ")},
                               {"attributes", absl::StrJoin(Describe(schema.attrs), "; ")},
                               {"outputs", absl::StrJoin(Describe(schema.outputs), ", ")},
                               {"older names", absl::StrJoin(schema.older_types, ", ")},
                               {"in PIR", absl::StrJoin(PirNames(schema), ", ")}};
  for (const std::string& kind : kinds) rows.push_back({kind, KernelSummary(schema.type, kind)});
  if (IsLoweredOp(schema.type)) rows.push_back({"lowered", "to other ops, on every device"});
  std::erase_if(rows, [](const Strings& row) { return row[1].empty(); });
  return rows;
}

void PrintMarkdown(const Strings& types) {
  PrintLine("# Op reference");
  PrintLine("");
  PrintLine("Written by `scull ops --markdown`. `?` marks an optional slot and `...` a list.");
  for (const std::string& type : types) {
    const OpSchema& schema = OpRegistry::Schema(type);
    if (schema.type != type) continue;
    const std::string doc = absl::StrReplaceAll(schema.doc, {{"*", "\\*"}, {"<", "&lt;"}});
    for (const std::string& line : Strings{"", "## " + type, "", doc, ""}) PrintLine(line);
    for (const Strings& row : Facts(schema, {"cpu"})) {
      PrintLine(StrCat("- ", row[0], ": `", row[1], "`"));
    }
  }
}

// For a name that is no op's type, but is Paddle 3's name for one, or a part of some.
void FailIfOpsAreRelated(const std::string& asked, Strings types) {
  const std::string name(absl::StripPrefix(asked, "pd_op."));
  std::erase_if(types, [&](const std::string& type) {
    return type.find(name) == type.npos &&
           std::ranges::count(PirNames(OpRegistry::Schema(type)), name) == 0;
  });
  if (types.empty()) return;
  Fail(StatusCode::kNotFound, "there is no op '", asked, "'; see ", absl::StrJoin(types, ", "));
}

}  // namespace

void ListOps(const std::string& name, bool json, bool markdown) {
  Strings kinds = DeviceKinds();
  if (std::ranges::count(kinds, "cuda") == 0) kinds.emplace_back("cuda");
  Strings types = OpRegistry::Types();
  std::erase_if(types, [](const std::string& type) { return type.starts_with('_'); });
  if (!name.empty()) {
    if (!OpRegistry::Has(name)) FailIfOpsAreRelated(name, types);
    types = {name};
  }

  if (json) {
    JsonMembers ops;
    for (const std::string& type : types) ops.emplace_back(type, OpToJson(type, kinds));
    std::puts(JsonObject(ops).c_str());
  } else if (markdown) {
    PrintMarkdown(types);
  } else if (!name.empty()) {
    const OpInfo& op = GetOpInfo(name);
    std::vector<Strings> rows = Facts(op.schema, kinds);
    rows.push_back({"declared in", SourceFile(op, op.at.file)});
    if (!IsLoweredOp(name)) rows.push_back({"computed in", absl::StrJoin(KernelFiles(op), ", ")});
    PrintLine(StrCat(op.schema.type, ": ", op.schema.doc));
    PrintTable(rows, "  ");
  } else {
    std::vector<Strings> rows;
    for (const std::string& type : types) {
      const OpSchema& schema = OpRegistry::Schema(type);
      Strings places = kinds;
      std::erase_if(places,
                    [&](const std::string& kind) { return !HasKernelOn(type, Place(kind)); });
      rows.push_back({type, IsLoweredOp(type) ? "lowered" : absl::StrJoin(places, " "),
                      schema.type == type ? schema.doc : "Read as " + schema.type + "."});
    }
    PrintTable(rows);
  }
}

}  // namespace scull::cli
