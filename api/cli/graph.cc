#include <absl/strings/str_replace.h>

#include <cstdio>
#include <filesystem>
#include <set>

#include "api/cli/commands.h"
#include "api/cli/named_model.h"
#include "api/cli/text.h"
#include "api/compiled_model.h"
#include "framework/formats/atomic_file.h"
#include "framework/os/command/process.h"
#include "framework/os/path.h"

namespace scull::cli {
namespace {

// Graphviz reads backslashes and HTML entities in a label.
std::string Escaped(std::string_view text) {
  constexpr size_t kLongest = 60;
  const std::string shown =
      Printable(text.substr(0, kLongest)) + (text.size() > kLongest ? "..." : "");
  return absl::StrReplaceAll(shown, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

// Ops are boxes, and a value is an arrow from the op that wrote it last. Weights would be most of
// the picture, so they are lines in their ops' boxes.
class Drawing {
 public:
  Drawing(const Program& program, const NamedTensors& weights)
      : program_(program), weights_(weights) {}

  std::string ToDot() {
    DrawBlock(0, 0);
    return StrCat(
        "digraph {\n  node [shape=box, style=\"rounded,filled\", fillcolor=\"#e3edf7\", "
        "fontname=Helvetica, fontsize=11]\n",
        "  edge [fontname=Helvetica, fontsize=9, color=\"#555555\"]\n", nodes_, edges_, "}\n");
  }

 private:
  void DrawBlock(int block, int depth) {
    SCULL_ENFORCE_LE(depth, Limits().max_block_depth, "depth of blocks");
    for (const OpDesc& op : program_.blocks[block].ops) {
      const int node = next_node_++;
      DrawOp(block, op, node);
      for (const int body : op.SubBlocks()) {
        SCULL_ENFORCE(
            body > block && body < std::ssize(program_.blocks) && drawn_.insert(body).second, "op ",
            op.type, " has a bad sub-block, ", body);
        nodes_ +=
            StrCat("  subgraph cluster_", body, " { label=\"body of ", Escaped(op.type), "\"\n");
        DrawBlock(body, depth + 1);
        nodes_ += "  }\n";
      }
      for (const std::string& name : op.OutputNames()) writers_[name] = node;
    }
  }

  void DrawOp(int block, const OpDesc& op, int node) {
    const bool is_end = op.type == "feed" || op.type == "fetch";
    std::string label = Escaped(op.type);
    if (is_end) label += "\\n" + Escaped(op.type == "feed" ? op.Output("Out") : op.Input("X"));
    for (const auto& [slot, names] : op.inputs) {
      for (const std::string& name : names) {
        const VarDesc* var = program_.FindVar(block, name);
        const std::string shape = weights_.contains(name) ? ToString(weights_.at(name).dims())
                                  : var && var->dims      ? StrCat(*var->dims)
                                                          : "";
        if (var && var->persistable && var->kind == VarKind::kDenseTensor) {
          label += StrCat("\\n", Escaped(slot), " ", shape);
        } else if (const auto writer = writers_.find(name); writer != writers_.end()) {
          edges_ += StrCat("  n", writer->second, " -> n", node, " [label=\" ", shape, "\"]\n");
        }
      }
    }
    nodes_ += StrCat("  n", node, " [label=\"", label, "\"",
                     is_end ? ", fillcolor=\"#fbe9c6\"" : "", "]\n");
  }

  const Program& program_;
  const NamedTensors& weights_;
  std::map<std::string, int> writers_;
  std::set<int> drawn_;
  std::string nodes_;
  std::string edges_;
  int next_node_ = 0;
};

void Render(const std::string& dot, const std::string& file) {
  const std::string extension = AsText(AsPath(file).extension());
  if (extension == ".dot") {
    AtomicFile text(file);
    text.Write(dot);
    return text.Commit();
  }
  if (extension != ".svg" && extension != ".png" && extension != ".pdf") {
    throw UsageError("the drawing's name must end in .svg, .png, .pdf or .dot");
  }
  std::error_code unusable;
  const std::filesystem::path path = AbsolutePath(AsPath(file), unusable);
  if (unusable) FailOnFile("write", file, unusable);
  MakeFolder(AsText(path.parent_path()));
  const FileHandle input = FileInMemory();
  const FileHandle ignored = FileInMemory();
  input.Write(dot);
  try {
    SCULL_ENFORCE(RunProgram({"dot", "-T" + extension.substr(1), "-o", AsText(path)}, input,
                             ignored, ignored),
                  "Graphviz could not write '", file, "'");
  } catch (const Error& error) {
    SCULL_ENFORCE(error.code() != StatusCode::kNotFound,
                  "drawing needs Graphviz's dot; install graphviz, or write a .dot file");
    throw;
  }
}

}  // namespace

void DrawGraph(const RunArguments& arguments, bool optimized, const std::string& file) {
  NamedModel model(arguments);
  const ModelSource source = model.OpenSource();
  std::string dot;
  if (optimized) {
    const auto compiled = Compile(source, {.place = arguments.options.place}, {}, {});
    dot = Drawing(compiled->program, compiled->weights).ToDot();
  } else {
    dot = Drawing(source.program, {}).ToDot();
  }
  if (file.empty()) {
    std::fputs(dot.c_str(), stdout);
  } else {
    Render(dot, file);
  }
}

}  // namespace scull::cli
