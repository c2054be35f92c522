#include "framework/program/shape_replay.h"

#include <algorithm>

#include "framework/registry/bound_op.h"
#include "framework/registry/op_error.h"

namespace scull {
namespace {

class Replay {
 public:
  Replay(const Program& program, const TensorArray& inputs) : inputs_(inputs) {
    for (const auto& [name, var] : program.blocks[0].vars) {
      if (!var.persistable || !var.dims) continue;
      DenseTensor& weight = *scope_.Var(name)->GetMutable<DenseTensor>();
      weight = DenseTensor(var.dtype, DDim(*var.dims));
      Hollow(weight);
    }
  }

  // Throws what a run would, if that is about a shape.
  void Step(const OpDesc& op) try {
    if (op.type == "feed") {
      *scope_.Var(op.Output("Out"))->GetMutable<DenseTensor>() = inputs_.at(op.Attr<int>("col"));
    } else if (!OpRegistry::Schema(op.type).pure || !Infer(op)) {
      scope_.EraseVars(op.OutputNames());
    }
  } catch (const Error& error) {
    if (error.code() == StatusCode::kInvalidArgument) RethrowFromOp(op, scope_);
    scope_.EraseVars(op.OutputNames());  // it asked for a variable or elements that we lack
  }

 private:
  const DenseTensor& Get(const std::string& name) const {
    return scope_.FindVar(name)->Get<DenseTensor>();
  }

  bool Infer(const OpDesc& op) {
    const std::vector<std::string> outputs = op.OutputNames();
    for (const std::string& name : outputs) scope_.Var(name);
    const auto instance = OpRegistry::CreateOp(op, Origin::kFile);
    BoundOp bound(*instance, scope_, host_);
    bound.InferShapes();

    const auto is_small = [&](const std::string& name) {
      return Get(name).numel() >= 0 && Get(name).numel() <= kSmallTensor;
    };
    const auto is_tensor = [&](const auto& name) {
      return scope_.FindVar(name)->template IsType<DenseTensor>();
    };
    if (!std::ranges::all_of(outputs, is_tensor)) return false;
    if (std::ranges::all_of(outputs, is_small) && HasElementsFor(op)) {
      bound.Refresh();
      bound.Compute();
      bound.context().device_context().CheckIndexFault();
    } else {
      for (const std::string& name : outputs) Hollow(*scope_.Var(name)->GetMutable<DenseTensor>());
    }
    return true;
  }

  bool HasElementsFor(const OpDesc& op) const {
    return std::ranges::all_of(OpRegistry::Schema(op.type).inputs, [&](const SlotSpec& slot) {
      return slot.use == SlotUse::kShapeOnly ||
             std::ranges::all_of(op.Inputs(slot.name), [&](const std::string& name) {
               return Get(name).initialized() && Get(name).buffer()->data != nullptr;
             });
    });
  }

  const TensorArray& inputs_;
  Scope scope_;
  OpHost host_{CPUPlace(), FilePermissions::None()};
};

}  // namespace

void Hollow(DenseTensor& tensor) {
  if (tensor.numel() >= 0) tensor.ResetBuffer(std::make_shared<Buffer>());
}

std::optional<std::string> FindShapeError(const Program& program, const TensorArray& inputs) try {
  Replay replay(program, inputs);
  for (const OpDesc& op : program.blocks[0].ops) replay.Step(op);
  return {};
} catch (const OpError& error) {
  return error.what();
} catch (const Error&) {
  return {};  // a declaration that no tensor can have
}

}  // namespace scull
