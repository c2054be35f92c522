#include "ops/import/pir.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "framework/formats/pir_json.h"
#include "framework/registry/op_registry.h"
#include "ops/import/pir_aliases.h"
#include "ops/import/pir_spellings.h"

namespace scull {
namespace {

using Variables = PirSpellings::Variables;

// A list is written once and may be read by every op, so a program could grow as the square of
// its file. This is how many bytes of names a byte of the file may turn into.
constexpr size_t kMaxGrowth = 16;

std::string TextAttr(const PirOp& op, std::string_view name) {
  const auto found = op.attrs.find(name);
  SCULL_ENFORCE(found != op.attrs.end(), op.name, " has no attribute '", name, "'");
  return found->second.As<std::string>();
}

int IntAttrOr(const PirOp& op, std::string_view name, int otherwise) {
  const auto found = op.attrs.find(name);
  return found == op.attrs.end() ? otherwise : found->second.As<int>();
}

bool IsInput(const PirOp& op) { return op.name == "pd_op.data" || op.name == "pd_op.feed"; }

// PIR has nameless values, each defined once, and regions that yield them. A Program has named
// variables, and blocks that overwrite those of their parents.
class Importer {
 public:
  explicit Importer(size_t file_size) : name_bytes_left_(kMaxGrowth * file_size) {
    program_.origin = Origin::kFile;
  }

  Program Import(PirBlock& top) && {
    ReserveNames(top);
    ImportOps(top, 0);
    CheckReadsAreStored();
    return std::move(program_);
  }

 private:
  struct Value {
    Variables variables;
    int block;  // that defines it
  };

  // The file's own names come first, so that the ones made up later can avoid them.
  void ReserveNames(const PirBlock& block) {
    for (const PirOp& op : block.ops) {
      if (IsInput(op)) taken_.insert(TextAttr(op, "name"));
      if (op.name == "builtin.parameter") taken_.insert(TextAttr(op, "parameter_name"));
      for (const PirBlock& region : op.regions) ReserveNames(region);
    }
  }

  std::string Declare(std::string name, const VarDesc& type, int block) {
    for (const size_t length = name.size(); !taken_.insert(name).second;) {
      name = StrCat(name.substr(0, length), ".", ++renamed_);
    }
    program_.blocks[block].vars.emplace(name, type);
    return name;
  }

  void Bind(const PirValue& value, Variables variables, int block) {
    if (value.id == kNoPirValue) return;
    const bool is_new = values_.emplace(value.id, Value{std::move(variables), block}).second;
    SCULL_ENFORCE(is_new, "value ", value.id, " is defined twice");
  }

  Variables Define(const PirValue& value, int block) {
    Variables variables;
    if (value.id == kNoPirValue) return variables;
    const auto fetched = output_names_.find(value.id);
    const std::string name =
        fetched != output_names_.end() && !value.is_list ? fetched->second : StrCat("%", value.id);
    for (const VarDesc& type : value.members) variables.push_back(Declare(name, type, block));
    if (fetched != output_names_.end() && !value.is_list) named_[value.id] = variables.front();
    Bind(value, variables, block);
    return variables;
  }

  Variables Read(int64_t id) {
    if (id == kNoPirValue) return {};
    const auto found = values_.find(id);
    SCULL_ENFORCE(found != values_.end(), "value ", id, " is not defined before it is used");
    for (const std::string& name : found->second.variables) {
      SCULL_ENFORCE(name.size() < name_bytes_left_, "the program is too large for its file");
      name_bytes_left_ -= name.size() + 1;
    }
    return found->second.variables;
  }

  std::string ReadOne(int64_t id) {
    Variables variables = Read(id);
    SCULL_ENFORCE_EQ(variables.size(), 1, "number of tensors in value ", id);
    return std::move(variables.front());
  }

  static int64_t FirstOperand(const PirOp& op) {
    SCULL_ENFORCE(!op.operands.empty(), "it has no operand");
    return op.operands.front();
  }

  static const PirValue& OnlyResult(const PirOp& op) {
    SCULL_ENFORCE_EQ(op.results.size(), 1, "number of results");
    return op.results.front();
  }

  VarDesc TypeOf(const std::string& variable, int block) const {
    const VarDesc* type = program_.FindVar(block, variable);
    SCULL_ENFORCE(type != nullptr, "'", variable, "' is used outside the region that defines it");
    return {.kind = type->kind, .dtype = type->dtype, .dims = type->dims};
  }

  void Emit(int block, OpDesc op) { program_.blocks[block].ops.push_back(std::move(op)); }

  // An op that Scull lacks is reported later, with all the others.
  void CheckReadsAreStored() const {
    if (unstored_.empty()) return;
    for (const Block& block : program_.blocks) {
      for (const OpDesc& op : block.ops) {
        if (!OpRegistry::Has(op.type)) continue;
        for (const std::string& name : op.InputNames()) {
          SCULL_ENFORCE(!unstored_.contains(name), op.type, " reads parameter '", name,
                        "', which is not persistable, so its value was not saved. Make it "
                        "persistable and export the model again");
        }
      }
    }
  }

  void Assign(const std::string& from, const std::string& to, int block) {
    if (from == to) return;
    const bool is_array = TypeOf(from, block).kind == VarKind::kTensorArray;
    Emit(block, {is_array ? "assign_array" : "assign", {{"X", {from}}}, {{"Out", {to}}}});
  }

  // Assigns all at once: a loop may yield its own arguments in another order.
  void AssignAll(std::span<const int64_t> values, const std::vector<Variables>& to, int block) {
    SCULL_ENFORCE_EQ(values.size(), to.size(), "number of values passed on");
    absl::flat_hash_set<std::string> overwritten;
    for (const Variables& variables : to) overwritten.insert(variables.begin(), variables.end());
    std::vector<std::pair<std::string, std::string>> moves;
    for (size_t i = 0; i < values.size(); ++i) {
      const Variables from = Read(values[i]);
      if (from.empty() || to[i].empty()) continue;  // a Python name that is not bound yet
      SCULL_ENFORCE_EQ(from.size(), to[i].size(), "number of tensors in value ", values[i]);
      for (size_t k = 0; k < from.size(); ++k) {
        std::string source = from[k];
        if (source != to[i][k] && overwritten.contains(source)) {
          source = Declare(source, TypeOf(source, block), block);
          Assign(from[k], source, block);
        }
        moves.emplace_back(std::move(source), to[i][k]);
      }
    }
    for (const auto& [from, target] : moves) Assign(from, target, block);
  }

  void ImportInput(const PirOp& op, int block) {
    SCULL_ENFORCE(block == 0, "an input cannot be declared inside a region");
    const std::string name = TextAttr(op, "name");
    const bool is_global_variable = IntAttrOr(op, "persistable", 0) != 0;  // stored as a weight
    ImportNamed(op, name, is_global_variable);
    if (!is_global_variable) program_.AddFeed(name, IntAttrOr(op, "col", inputs_++));
  }

  // One that is not persistable, such as an RNN's dropout state, is not in the weights file.
  void ImportParameter(const PirOp& op) {
    const std::string name = TextAttr(op, "parameter_name");
    const bool is_stored = IntAttrOr(op, "persistable", 1) != 0;
    ImportNamed(op, name, is_stored);
    if (!is_stored) unstored_.insert(name);
  }

  void ImportNamed(const PirOp& op, const std::string& name, bool persistable) {
    const PirValue& value = OnlyResult(op);
    SCULL_ENFORCE(!value.is_list, "'", name, "' is a list");
    VarDesc& type = program_.blocks[0].vars[name] = value.members.front();
    type.persistable = persistable;
    Bind(value, {name}, 0);
  }

  void ImportOutput(const PirOp& op, int block) {
    SCULL_ENFORCE(block == 0, "an output cannot be declared inside a region");
    std::string variable = ReadOne(FirstOperand(op));
    for (const PirValue& result : op.results) Bind(result, {variable}, 0);
    if (const std::string name = TextAttr(op, "name"); !taken_.contains(name)) {
      Assign(variable, Declare(name, TypeOf(variable, 0), 0), 0);
      variable = name;
    } else if (const auto own = named_.find(FirstOperand(op)); own != named_.end()) {
      Assign(variable, own->second, 0);  // an in-place op has moved the value since
      variable = own->second;
    }
    program_.AddFetch(variable, IntAttrOr(op, "col", outputs_++));
  }

  void ImportCombine(const PirOp& op, int block) {
    Variables list;
    for (const int64_t operand : op.operands) list.push_back(ReadOne(operand));
    Bind(OnlyResult(op), std::move(list), block);
  }

  void ImportSplit(const PirOp& op, int block) {
    const Variables list = Read(FirstOperand(op));
    SCULL_ENFORCE_EQ(op.results.size(), list.size(), "number of results");
    for (size_t i = 0; i < list.size(); ++i) Bind(op.results[i], {list[i]}, block);
  }

  void ImportMember(const PirOp& op, int block) {
    const Variables list = Read(FirstOperand(op));
    const int index = IntAttrOr(op, "index", 0);
    SCULL_ENFORCE(index >= 0 && index < std::ssize(list), "index ", index, " is not in a list of ",
                  list.size());
    Bind(OnlyResult(op), {list[index]}, block);
  }

  std::vector<Variables> DefineResults(const PirOp& op, int block) {
    std::vector<Variables> results;
    for (const PirValue& result : op.results) results.push_back(Define(result, block));
    return results;
  }

  int NewBlock(int parent) {
    program_.blocks.push_back({.parent = parent});
    return static_cast<int>(program_.blocks.size()) - 1;
  }

  // Each branch is a conditional_block that writes the results.
  void ImportIf(PirOp& op, int block) {
    SCULL_ENFORCE_EQ(op.regions.size(), 2, "number of regions");
    const std::string when_true = ReadOne(FirstOperand(op));
    const std::string when_false = Declare("%else", {.dtype = DataType::kBool}, block);
    Emit(block, {"logical_not", {{"X", {when_true}}}, {{"Out", {when_false}}}});
    const std::vector<Variables> results = DefineResults(op, block);
    for (const int branch : {0, 1}) {
      const int body = NewBlock(block);
      AssignAll(ImportOps(op.regions[branch], body), results, body);
      Emit(block, {"conditional_block",
                   {{"Cond", {branch == 0 ? when_true : when_false}}},
                   {},
                   {{"sub_block", BlockIndex{body}}, {"is_scalar_condition", true}}});
    }
  }

  // One variable is a loop's initial value, its body's argument and its result in turn.
  void ImportWhile(PirOp& op, int block) {
    SCULL_ENFORCE_EQ(op.regions.size(), 1, "number of regions");
    PirBlock& region = op.regions.front();
    SCULL_ENFORCE_EQ(region.arguments.size(), op.results.size(), "number of its body's arguments");
    const std::string condition = Declare("%while", {.dtype = DataType::kBool}, block);
    std::vector<Variables> state = DefineResults(op, block);
    const int body = NewBlock(block);
    for (size_t i = 0; i < state.size(); ++i) Bind(region.arguments[i], state[i], body);
    state.insert(state.begin(), {condition});

    AssignAll(op.operands, state, block);
    AssignAll(ImportOps(region, body), state, body);
    Emit(block, {"while", {{"Condition", {condition}}}, {}, {{"sub_block", BlockIndex{body}}}});
  }

  // A layer with a gradient of its own: its region is simply the forward pass.
  void ImportInline(PirOp& op, int block) {
    SCULL_ENFORCE(!op.regions.empty(), "it has no region");
    PirBlock& region = op.regions.front();
    SCULL_ENFORCE_LE(region.arguments.size(), op.operands.size(), "number of arguments");
    for (size_t i = 0; i < region.arguments.size(); ++i) {
      Bind(region.arguments[i], Read(op.operands[i]), block);
    }
    const std::vector<int64_t> yielded = ImportOps(region, block);
    AssignAll(yielded, DefineResults(op, block), block);
  }

  void ImportOrdinary(PirOp& op, int block) {
    std::vector<Variables> operands;
    for (const int64_t operand : op.operands) operands.push_back(Read(operand));

    // Tensor arrays are changed where they lie, whoever else holds them.
    const std::optional<int64_t> target = ChangedOperand(op);
    const bool is_in_place = target.has_value();
    const bool changes_array = (is_in_place || op.name == "pd_op.array_pop") && !operands.empty() &&
                               operands[0].size() == 1 &&
                               TypeOf(operands[0][0], block).kind == VarKind::kTensorArray;
    std::vector<Variables> results;
    for (const PirValue& result : op.results) {
      const bool is_that_array = changes_array && results.empty();
      if (is_that_array) Bind(result, operands[0], block);
      results.push_back(is_that_array ? operands[0] : Define(result, block));
    }
    const Variables changed = is_in_place && !changes_array ? results[0] : Variables();
    Emit(block, spellings_.Translate(op.name, std::move(operands), std::move(results),
                                     std::move(op.attrs)));
    if (changed.size() == 1) Overwrite(*target, changed.front(), block);
  }

  // After an in-place op, those who read its operand see its result. A parameter, or a variable of
  // an enclosing block, has readers that are not ahead in this block, so it is stored to.
  void Overwrite(int64_t id, const std::string& result, int block) {
    const auto found = values_.find(id);
    if (found == values_.end() || found->second.variables.size() != 1) return;
    Value& value = found->second;
    const VarDesc* type = program_.FindVar(block, value.variables.front());
    if (value.block == block && !(type && type->persistable)) {
      value.variables = {result};
    } else {
      Assign(result, value.variables.front(), block);
    }
  }

  void ImportOp(PirOp& op, int block) {
    const std::string_view name = op.name;
    if (name == "builtin.parameter") return ImportParameter(op);
    if (IsInput(op)) return ImportInput(op, block);
    if (name == "pd_op.fetch") return ImportOutput(op, block);
    if (name == "builtin.combine") return ImportCombine(op, block);
    if (name == "builtin.split") return ImportSplit(op, block);
    if (name == "builtin.slice") return ImportMember(op, block);
    if (name == "builtin.shadow_output") return;  // only names a value
    if (name == "pd_op.if") return ImportIf(op, block);
    if (name == "pd_op.while") return ImportWhile(op, block);
    if (name == "pd_op.pylayer") return ImportInline(op, block);
    ImportOrdinary(op, block);
  }

  // Returns the values that the region yields.
  std::vector<int64_t> ImportOps(PirBlock& region, int block) {
    for (const PirOp& op : region.ops) {
      if (op.name != "pd_op.fetch" || op.operands.empty()) continue;
      const std::string name = TextAttr(op, "name");
      if (!taken_.contains(name)) output_names_.emplace(op.operands.front(), name);
    }
    for (PirOp& op : region.ops) {
      if (op.name == "cf.yield") return op.operands;
      try {
        ImportOp(op, block);
      } catch (...) {
        RethrowWithContext(StrCat("op ", &op - region.ops.data(), " (", op.name, "): "));
      }
    }
    return {};
  }

  const PirSpellings spellings_;
  Program program_;
  absl::flat_hash_map<int64_t, Value> values_;
  absl::flat_hash_map<int64_t, std::string> output_names_;
  absl::flat_hash_map<int64_t, std::string> named_;  // the variables that were given those names
  absl::flat_hash_set<std::string> taken_ = {"feed", "fetch"};
  absl::flat_hash_set<std::string> unstored_;
  size_t name_bytes_left_;
  int renamed_ = 0;
  int inputs_ = 0;
  int outputs_ = 0;
};

}  // namespace

Program ImportPir(std::string_view json) {
  PirBlock top = ParsePirJson(json);
  SeparateAliases(top);
  return Importer(json.size()).Import(top);
}

}  // namespace scull
