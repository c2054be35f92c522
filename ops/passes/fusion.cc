#include "ops/passes/fusion.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "framework/registry/op_registry.h"
#include "ops/passes/passes.h"

namespace scull {
namespace {

// Complete before main, so it needs no lock.
std::vector<Fusion>& Fusions() {
  static auto* const fusions = new std::vector<Fusion>;
  return *fusions;
}

bool HasTypeAndAttrs(const Pattern& pattern, const OpDesc& op) {
  const auto is_type = [&](absl::string_view type) { return type == op.type; };
  const auto has = [&](const auto& attr) { return op.GetAttr(attr.first) == attr.second; };
  const auto types =
      absl::StrSplit(absl::string_view(pattern.types.data(), pattern.types.size()), '|');
  return std::any_of(types.begin(), types.end(), is_type) &&
         std::ranges::all_of(pattern.attrs, has);
}

// Each of these calls `then` for every way in which the pattern fits, until that returns true. So
// a failed condition leads back to the last choice between the operands of a commutative op.
class Matcher {
 public:
  using Then = FunctionRef<bool()>;

  explicit Matcher(Match& match) : match_(match) {}

  bool FitOp(const Pattern& pattern, Graph::Node* node, Then then) {
    if (!node || !HasTypeAndAttrs(pattern, *node) || !Rewritable(node) || NeedsOtherOutputs(*node))
      return false;
    const std::vector<SlotSpec>& slots = OpRegistry::Schema(node->type).inputs;
    std::vector<std::string> operands;
    for (size_t i = 0; i < pattern.operands.size(); ++i) {
      if (node->Inputs(slots.at(i).name).size() != 1) return false;
      operands.push_back(node->Input(slots[i].name));
    }
    if (FitAll(pattern.operands, operands, then)) return true;
    if (operands.size() < 2 || !node->traits->commutative(*node)) return false;
    std::swap(operands[0], operands[1]);
    return FitAll(pattern.operands, operands, then);
  }

 private:
  bool NeedsOtherOutputs(const OpDesc& op) const {
    const std::vector<std::string>& first = op.Outputs(OpRegistry::Schema(op.type).outputs[0].name);
    const auto is_other = [&](const std::string& name) {
      return name != first[0] && match_.graph.IsNeeded(name);
    };
    return first.size() != 1 || std::ranges::any_of(op.OutputNames(), is_other);
  }

  bool FitAll(std::span<const Pattern> patterns, std::span<const std::string> values, Then then) {
    if (patterns.empty()) return then();
    return Fit(patterns[0], values[0],
               [&] { return FitAll(patterns.subspan(1), values.subspan(1), then); });
  }

  bool Fit(const Pattern& pattern, const std::string& value, Then then) {
    for (const auto& [name, bound] : match_.values) {
      if (!name.empty() && name == pattern.name) return bound == value && then();
    }
    const bool is_usable = pattern.is_shared || match_.graph.OnlyReader(value);
    match_.values.emplace_back(pattern.name, value);
    const bool fits = pattern.types.empty()
                          ? then()
                          : is_usable && FitOp(pattern, match_.graph.Producer(value), then);
    match_.values.pop_back();
    return fits;
  }

  Match& match_;
};

void Apply(Graph& graph, Fusion::Stage stage) {
  std::vector<Fusion> fusions = Fusions();
  std::erase_if(fusions,
                [&](const Fusion& f) { return f.stage != stage || !graph.HasKernel(f.needs); });
  // Backwards, so that a larger pattern gets the ops that a smaller one would also fit.
  const std::vector<Graph::Node*> nodes = graph.Nodes();
  std::for_each(nodes.rbegin(), nodes.rend(), [&](Graph::Node* node) {
    if (RemoveIfDead(graph, node)) return;
    Match match{graph, node};
    for (const Fusion& fusion : fusions) {
      if (Matcher(match).FitOp(*fusion.pattern, node, [&] { return fusion.rewrite(match); }))
        return;
    }
  });
}

}  // namespace

Pattern Pattern::As(const char* result) && {
  name = result;
  return std::move(*this);
}

Pattern Pattern::With(const char* attr, Attribute value) && {
  attrs.emplace(attr, std::move(value));
  return std::move(*this);
}

Pattern Pattern::Shared() && {
  is_shared = true;
  return std::move(*this);
}

Pattern Op(std::string_view types, std::vector<Pattern> operands) {
  Pattern pattern("");
  pattern.types = types;
  pattern.operands = std::move(operands);
  return pattern;
}

const std::string& Match::operator[](std::string_view name) const {
  for (const auto& [known, value] : values) {
    if (known == name) return value;
  }
  Fail(StatusCode::kInternal, "the pattern has no value '", name, "'");
}

std::string Match::Insert(OpDesc op) {
  op.outputs[OpRegistry::Schema(op.type).outputs[0].name] = {graph.NewName(ResultOf(*root))};
  return ResultOf(*graph.InsertBefore(root, std::move(op)));
}

bool Match::Replace(OpDesc op) {
  op.outputs[OpRegistry::Schema(op.type).outputs[0].name] = {ResultOf(*root)};
  graph.Replace(root, std::move(op));
  return true;
}

bool RegisterFusion(const Fusion& fusion) {
  const auto place = [](const Fusion& f) {
    return std::pair(std::string_view(f.at.file), f.at.line);
  };
  Fusions().insert(std::ranges::upper_bound(Fusions(), place(fusion), {}, place), fusion);
  return true;
}

void ApplyEarlyFusions(Graph& graph) { Apply(graph, Fusion::kEarly); }
void ApplyLateFusions(Graph& graph) { Apply(graph, Fusion::kLate); }

}  // namespace scull
