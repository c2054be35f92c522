#include "ops/import/pir_aliases.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <limits>

#include "framework/registry/op_table.h"

namespace scull {
namespace {

using Ids = std::vector<int64_t>;

// Values in sets, each of which is known by one of its members.
class Sets {
 public:
  int64_t Find(int64_t id) {
    int64_t root = id;
    while (parents_.contains(root)) root = parents_[root];
    while (id != root) id = std::exchange(parents_[id], root);
    return root;
  }
  void MergeInto(int64_t id, int64_t other) {
    if (id == kNoPirValue || other == kNoPirValue) return;
    const auto [from, to] = std::pair(Find(id), Find(other));
    if (from != to) parents_[from] = to;
  }

 private:
  absl::flat_hash_map<int64_t, int64_t> parents_;
};

bool IsTensor(const PirValue& value) {
  return value.id != kNoPirValue && !value.is_list &&
         value.members.front().kind == VarKind::kDenseTensor;
}

bool IsStored(const PirOp& op) {
  const auto flag = op.attrs.find("persistable");
  return flag == op.attrs.end() ? op.name == "builtin.parameter"
                                : op.operands.empty() && flag->second.As<int>() != 0;
}

bool Yields(const PirBlock& region, size_t count) {
  return !region.ops.empty() && region.ops.back().name == "cf.yield" &&
         region.ops.back().operands.size() == count;
}

Ids& YieldsOf(PirOp& op, int region) { return op.regions[region].ops.back().operands; }

// An ill-formed loop or branch is left for the importer to report.
bool IsBranch(const PirOp& op) {
  return op.name == "pd_op.if" && op.regions.size() == 2 &&
         Yields(op.regions[0], op.results.size()) && Yields(op.regions[1], op.results.size());
}

// Its first operand, and the first value that it yields, are the condition.
bool IsLoop(const PirOp& op) {
  const size_t count = op.results.size();
  return op.name == "pd_op.while" && op.regions.size() == 1 && op.operands.size() == count + 1 &&
         op.regions[0].arguments.size() == count && Yields(op.regions[0], count + 1);
}

// Step one: values that are one tensor on every path become one value.
class CertainAliases {
 public:
  void Find(PirBlock& block) {
    for (PirOp& op : block.ops) {
      for (PirBlock& region : op.regions) Find(region);
      if (IsBranch(op)) FindInBranch(op);
      if (IsLoop(op)) FindInLoop(op);
      if (const auto changed = ChangedOperand(op); changed && IsTensor(op.results[0])) {
        same_.MergeInto(op.results[0].id, *changed);
        if (op.name == "pd_op.share_data_") op.name = "pd_op.share_data";  // it changes nothing
      }
    }
  }

  void Replace(PirBlock& block) {
    for (PirOp& op : block.ops) {
      for (int64_t& operand : op.operands) operand = same_.Find(operand);
      for (PirBlock& region : op.regions) Replace(region);
    }
  }

 private:
  void Drop(PirValue& value, int64_t same_as) {
    same_.MergeInto(std::exchange(value.id, kNoPirValue), same_as);
  }

  void FindInBranch(PirOp& op) {
    for (size_t i = 0; i < op.results.size(); ++i) {
      const int64_t yielded = same_.Find(YieldsOf(op, 0)[i]);
      if (yielded == kNoPirValue || yielded != same_.Find(YieldsOf(op, 1)[i])) continue;
      if (IsTensor(op.results[i])) Drop(op.results[i], yielded);
    }
  }

  void FindInLoop(PirOp& op) {
    for (size_t i = 0; i < op.results.size(); ++i) {
      PirValue& argument = op.regions[0].arguments[i];
      const int64_t first = op.operands[i + 1];
      if (!IsTensor(argument) || first == kNoPirValue) continue;
      if (same_.Find(YieldsOf(op, 0)[i + 1]) != argument.id) continue;
      Drop(argument, first);
      Drop(op.results[i], first);
    }
  }

  Sets same_;
};

// Step two: after `b = s if c else t`, only the run knows which tensor b is. So each such value
// gets a tag that travels with it, and a write is repeated on the other live values with the same
// tag.
class PossibleAliases {
 public:
  void Separate(PirBlock& program) {
    Survey(program, true);
    ChooseStores();
    if (stores_.empty()) return;
    const int64_t zero = NewId();
    tags_[kNoPirValue] = zero;
    counter_ = NewId();
    position_ = 0;
    AddTags(program);
    const AttributeMap attrs = {
        {"shape", LongList{1}}, {"value", 0.0}, {"dtype", DataType::kInt64}};
    for (const int64_t id : {zero, counter_}) {
      program.ops.insert(program.ops.begin(), {"pd_op.full", {}, {Number(id)}, attrs});
    }
  }

 private:
  // Ops are numbered in the order of the file.
  struct Life {
    int64_t start;
    int64_t end = 0;
    VarDesc type;
  };
  struct Loop {
    int64_t start, end;
  };

  static int64_t CountInnerOps(const PirOp& op) {
    int64_t count = 0;
    for (const PirBlock& region : op.regions) {
      for (const PirOp& inner : region.ops) count += 1 + CountInnerOps(inner);
    }
    return count;
  }

  void Define(const std::vector<PirValue>& values, int64_t end = 0) {
    for (const PirValue& value : values) {
      last_id_ = std::max(last_id_, value.id);
      if (IsTensor(value)) lives_[value.id] = {position_, end, value.members.front()};
    }
  }

  // A value from outside a loop is needed until the loop is over.
  void Use(int64_t id) {
    const auto found = lives_.find(id);
    if (found == lives_.end()) return;
    Life& life = found->second;
    const auto loop = std::ranges::upper_bound(loops_, life.start, {}, &Loop::start);
    life.end = std::max(life.end, loop == loops_.end() ? position_ : loop->end + 1);
  }

  void Survey(PirBlock& block, bool is_outermost) {
    Define(block.arguments);
    for (PirOp& op : block.ops) {
      ++position_;
      for (const int64_t operand : op.operands) Use(operand);
      if (const auto changed = ChangedOperand(op)) writes_.emplace_back(position_, *changed);
      if (IsLoop(op)) loops_.push_back({position_, position_ + CountInnerOps(op)});
      for (PirBlock& region : op.regions) Survey(region, false);
      if (IsLoop(op)) loops_.pop_back();
      const bool lasts = is_outermost && IsStored(op);
      Define(op.results, lasts ? std::numeric_limits<int64_t>::max() : 0);
      for (size_t i = 0; i < op.results.size(); ++i) {
        for (const int64_t source : SourcesOf(op, i)) Relate(op.results[i].id, source);
      }
    }
  }

  static Ids SourcesOf(PirOp& op, size_t result) {
    if (IsBranch(op)) return {YieldsOf(op, 0)[result], YieldsOf(op, 1)[result]};
    if (!IsLoop(op)) return {};
    return {op.operands[result + 1], YieldsOf(op, 0)[result + 1],
            op.regions[0].arguments[result].id};
  }

  void Relate(int64_t id, int64_t other) {
    if (!lives_.contains(id) || !lives_.contains(other)) return;
    related_.MergeInto(id, other);
    members_.insert(members_.end(), {id, other});
  }

  void ChooseStores() {
    constexpr int64_t kMostPairs = 1 << 24;
    std::ranges::sort(members_);
    members_.erase(std::ranges::unique(members_).begin(), members_.end());
    absl::flat_hash_map<int64_t, Ids> groups;
    for (const int64_t id : members_) groups[related_.Find(id)].push_back(id);
    int64_t pairs = 0;
    int64_t stores = 0;
    for (const auto& [position, changed] : writes_) {
      for (const int64_t other : groups[related_.Find(changed)]) {
        SCULL_ENFORCE(++pairs < kMostPairs && stores < 16 * position_,
                      "too many values that are changed in place may be the same tensor");
        const Life& life = lives_[other];
        if (other == changed || life.start >= position || life.end <= position) continue;
        ++stores;
        stores_[position].push_back(other);
        tagged_groups_.insert(related_.Find(changed));
      }
    }
  }

  int64_t NewId() {
    SCULL_ENFORCE_LT(last_id_, std::numeric_limits<int64_t>::max(), "the number of a value");
    return ++last_id_;
  }
  static PirValue Number(int64_t id) { return {id, false, {{.dtype = DataType::kInt64}}}; }
  bool IsTagged(int64_t id) { return tagged_groups_.contains(related_.Find(id)); }
  int64_t TagOf(int64_t id) { return tags_[tags_.contains(id) ? id : kNoPirValue]; }
  PirValue NewTag(int64_t id) { return Number(tags_[id] = NewId()); }

  void AddTags(PirBlock& block) {
    for (PirOp& op : std::exchange(block.ops, {})) {
      const int64_t position = ++position_;
      const bool is_loop = IsLoop(op);
      const bool passes_on = is_loop || IsBranch(op);
      std::vector<size_t> tagged;
      for (size_t i = 0; i < op.results.size(); ++i) {
        if (IsTagged(op.results[i].id)) tagged.push_back(i);
      }
      for (const size_t i : is_loop ? tagged : std::vector<size_t>()) {
        op.operands.push_back(TagOf(op.operands[i + 1]));
        op.regions[0].arguments.push_back(NewTag(op.regions[0].arguments[i].id));
      }
      for (PirBlock& region : op.regions) AddTags(region);

      std::vector<PirOp> after;
      for (const size_t i : tagged) {
        const PirValue tag = NewTag(op.results[i].id);
        if (!passes_on) {  // a new tensor, even if this op made another in an earlier pass
          after.push_back({"pd_op.increment_", {counter_}, {Number(NewId())}, {{"value", 1.0F}}});
          after.push_back({"pd_op.assign", {counter_}, {tag}});
          continue;
        }
        op.results.push_back(tag);
        for (int region = 0; region < std::ssize(op.regions); ++region) {
          YieldsOf(op, region).push_back(TagOf(YieldsOf(op, region)[is_loop ? i + 1 : i]));
        }
      }
      for (const int64_t other : stores_[position]) StoreIfSame(*ChangedOperand(op), other, after);
      block.ops.push_back(std::move(op));
      std::ranges::move(after, std::back_inserter(block.ops));
    }
  }

  void StoreIfSame(int64_t changed, int64_t other, std::vector<PirOp>& ops) {
    const PirValue same{NewId(), false, {{.dtype = DataType::kBool}}};
    ops.push_back({"pd_op.equal", {TagOf(changed), TagOf(other)}, {same}});
    ops.push_back({.name = "pd_op.if", .operands = {same.id}, .regions = std::vector<PirBlock>(2)});
    ops.back().regions[0].ops.push_back(
        {"pd_op.assign_out_", {changed, other}, {{NewId(), false, {lives_[other].type}}}});
  }

  int64_t position_ = 0;
  int64_t last_id_ = 0;
  int64_t counter_ = kNoPirValue;
  std::vector<Loop> loops_;  // those that we are inside, the outermost first
  absl::flat_hash_map<int64_t, Life> lives_;
  std::vector<std::pair<int64_t, int64_t>> writes_;  // a position and the value that changes there
  Sets related_;
  Ids members_;
  absl::flat_hash_map<int64_t, Ids> stores_;  // the values that may change too, by position
  absl::flat_hash_set<int64_t> tagged_groups_;
  absl::flat_hash_map<int64_t, int64_t> tags_;
};

// An op of the plug-in table may write to any operand, which LowerWrittenInputs sees to.
bool DeclaresItsWrites(std::string_view name) {
  if (!name.starts_with("custom_op.") || !name.ends_with('_')) return false;
  name.remove_prefix(name.find('.') + 1);
  if (!OpRegistry::Has(name)) name.remove_suffix(1);
  return OpRegistry::Has(name) && GetOpInfo(name).traits.foreign;
}

}  // namespace

std::optional<int64_t> ChangedOperand(const PirOp& op) {
  if (DeclaresItsWrites(op.name)) return {};
  const size_t index = op.name == "pd_op.assign_out_" || op.name == "pd_op.where_" ? 1 : 0;
  if (!op.name.ends_with('_') || op.results.size() != 1 || index >= op.operands.size()) return {};
  return op.operands[index];
}

void SeparateAliases(PirBlock& program) {
  CertainAliases certain;
  certain.Find(program);
  certain.Replace(program);
  PossibleAliases().Separate(program);
}

}  // namespace scull
