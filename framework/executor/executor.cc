#include "framework/executor/executor.h"

#include "framework/executor/liveness.h"
#include "framework/registry/bound_op.h"
#include "framework/registry/op_error.h"

namespace scull {
namespace {

// Drops the value and keeps the kind, which ops such as `load` go by.
void Release(Variable& variable) {
  if (variable.IsType<DenseTensor>()) [[likely]] {
    variable.GetMutable<DenseTensor>()->ResetBuffer();
  } else if (variable.IsType<TensorArray>()) {
    variable.GetMutable<TensorArray>()->clear();
  } else if (variable.IsType<SelectedRows>()) {
    *variable.GetMutable<SelectedRows>() = {};
  } else {
    variable.Clear();
  }
}

// An op that is not pure may write into what its output already holds. Nobody else may see that.
void Unshare(Variable& variable) {
  if (!variable.IsType<DenseTensor>()) return;
  DenseTensor& tensor = *variable.GetMutable<DenseTensor>();
  if (tensor.initialized() && (tensor.buffer().use_count() > 1 || !tensor.buffer()->owner)) {
    tensor = CopyTo(tensor, tensor.place());
  }
}

// Whether the op can make its output of its first input, whose value nothing will read again.
bool MayAmendInput(const OpDesc& op, const OpSchema& schema, const DeadValues& dead) {
  if (!schema.pure || !schema.amends_input || HasReplacedKernel(op.type)) return false;
  const std::string& name = op.Input(schema.inputs.at(0).name);
  const auto count = [&](const auto& names) { return std::ranges::count(names, name); };
  return count(op.InputNames()) == 1 && count(dead.for_good) + count(dead.until_overwritten) > 0;
}

}  // namespace

struct Executor::Step {
  Step(const OperatorBase& op, const Scope& scope, OpHost& host) : bound(op, scope, host) {}

  bool may_amend_input = false;
  Arena::Leases leases;
  absl::InlinedVector<Variable*, 2> last_uses;
  absl::InlinedVector<Variable*, 1> written_in_place;
  BoundOp bound;
};

Executor::Executor(const Program& program, Scope& scope, Options options)
    : OpHost(options.place, program.file_permissions, options.limits),
      scope_(scope),
      constants_(std::move(options.constants)),
      random_(options.random),
      host_(*DeviceContextPool::Instance().Get(CPUPlace())),
      device_(*DeviceContextPool::Instance().Get(place)),
      arena_(limits.max_activation_bytes) {
  arena_.Attach(host_);
  if (&device_ != &host_) arena_.Attach(device_);
  for (const Block& block : program.blocks) {
    for (const OpDesc& op : block.ops) {
      operators_.push_back(OpRegistry::CreateOp(op, Origin::kFile));
    }
  }
  MakeVariables(program);
  BindSteps(program, options.kept);
}

Executor::~Executor() = default;

void Executor::MakeVariables(const Program& program) {
  for (int block = 0; block < std::ssize(program.blocks); ++block) {
    const auto make = [&](const std::string& name) {
      if (scope_.FindVar(name)) return;
      Variable& variable = *scope_.Var(name);
      const VarDesc* desc = program.FindVar(block, name);
      if (desc && desc->kind == VarKind::kTensorArray) variable.GetMutable<TensorArray>();
      if (desc && desc->kind == VarKind::kSelectedRows) variable.GetMutable<SelectedRows>();
    };
    for (const OpDesc& op : program.blocks[block].ops) {
      for (const std::string& name : op.InputNames()) make(name);
      for (const std::string& name : op.OutputNames()) make(name);
    }
  }
}

void Executor::BindSteps(const Program& program, const NameSet& kept) {
  LastUses last_uses = FindLastUses(program);
  auto next_operator = operators_.begin();
  for (size_t block = 0; block < program.blocks.size(); ++block) {
    auto& steps = blocks_.emplace_back(program.blocks[block].ops.size());
    for (size_t i = 0; i < steps.size(); ++i) {
      const OperatorBase& op = **next_operator++;
      Step& step = steps[i].emplace(op, scope_, static_cast<OpHost&>(*this));
      DeadValues& dead = last_uses[block][i];
      for (const std::string_view name : dead.for_good) {
        Variable* variable = scope_.FindVar(name);
        temporaries_.push_back(variable);
        if (kept.contains(name)) {
          kept_.push_back(variable);
        } else {
          step.last_uses.push_back(variable);
        }
      }
      std::erase_if(dead.for_good, [&](std::string_view name) { return kept.contains(name); });
      step.may_amend_input = MayAmendInput(op.desc(), step.bound.schema(), dead);
      const std::vector<std::string> outputs = op.desc().OutputNames();
      for (const std::string_view name : dead.until_overwritten) {
        if (std::ranges::count(outputs, name) == 0) step.last_uses.push_back(scope_.FindVar(name));
      }
      if (step.bound.schema().pure || !op.desc().SubBlocks().empty()) continue;
      for (const std::string& name : outputs) step.written_in_place.push_back(scope_.FindVar(name));
    }
  }
}

void Executor::Run(const Interruption& interruption, Profile* profile) {
  for (Variable* variable : kept_) Release(*variable);
  arena_.BeginRun();
  passes_ = 0;
  interruption_ = &interruption;
  profile_ = profile;
  if (profile) run_start_ = std::chrono::steady_clock::now();
  try {
    RunSteps(0);
    device_.Wait();
    device_.CheckIndexFault();
  } catch (...) {
    arena_.Serve(nullptr);
    for (Variable* variable : temporaries_) Release(*variable);
    for (const DeviceContext* context : {&device_, &host_}) {
      try {
        context->Wait();
        context->CheckIndexFault();
      } catch (const Error&) {  // the first error is the cause
      }
    }
    throw;
  }
}

void Executor::RunBlock(int index) {
  if (++passes_ > limits.max_loop_passes) {
    Fail(StatusCode::kResourceExhausted, "loops and branches ran more than the limit of ",
         limits.max_loop_passes, " passes");
  }
  interruption_->ThrowIfDue();
  arena_.Serve(nullptr);
  RunSteps(index);
}

void Executor::RunSteps(int block) {
  auto& steps = blocks_.at(block);
  for (size_t i = 0; i < steps.size(); ++i) {
    // The steps of a long program do not stay in the cache, and a tiny op would wait for its own.
    constexpr size_t kLead = 4;  // steps that pass while one stage's memory arrives
    if (i + 3 * kLead < steps.size()) {
      SCULL_PREFETCH(&steps[i + 3 * kLead]);
      steps[i + 3 * kLead]->bound.PrefetchSelf();
      steps[i + 2 * kLead]->bound.PrefetchKernelAndVariable();
      steps[i + kLead]->bound.PrefetchOutput();
    }
    interruption_->ThrowIfDue();
    std::optional<Step>& step = steps[i];
    try {
      profile_ ? RunAndTime(*step) : RunStep(*step);
    } catch (...) {
      RethrowFromOp(step->bound.op().desc(), scope_);
    }
    for (Variable* variable : step->last_uses) Release(*variable);
  }
}

inline void Executor::RunStep(Step& step) {
  for (Variable* variable : step.written_in_place) Unshare(*variable);
  step.bound.Refresh();
  if (step.may_amend_input) HandOverInput(step.bound.context());
  running_ = &step;
  arena_.Serve(&step.leases);
  step.bound.Compute();
  arena_.Serve(nullptr);
  host_.CheckIndexFault();
}

// Who else holds a buffer is known only now: a view, an input of the model, a constant.
void Executor::HandOverInput(const ExecutionContext& context) const {
  const auto& input = context.InputVarsAt(0)[0]->Get<DenseTensor>();
  if (!arena_.HasSlotToItself(input)) return;
  context.OutputVarsAt(0)[0]->GetMutable<DenseTensor>()->ShareBufferWith(input);
}

bool Executor::MayOverwrite(const Variable& input) const {
  return std::ranges::count(running_->last_uses, &input) > 0 &&
         arena_.HasSlotToItself(input.Get<DenseTensor>());
}

void Executor::RunAndTime(Step& step) {
  const auto now = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - run_start_).count();
  };
  const double start = now();
  RunStep(step);
  device_.Wait();
  const double end = now();

  const BoundOp& bound = step.bound;
  OpTiming timing{bound.op().Type(), bound.DescribeKernel(), {}, bound.context().GetPlace(), start,
                  end - start};
  if (bound.schema().flops) timing.flops = bound.schema().flops(bound.context());
  if (const auto names = bound.op().desc().OutputNames(); !names.empty()) {
    timing.output = StrCat(names[0], " ", *scope_.FindVar(names[0]));
  }
  profile_->push_back(std::move(timing));
}

void Executor::ReleaseMemory() {
  arena_.Clear();
  device_.ReturnFreeMemory();
  if (&device_ != &host_) host_.ReturnFreeMemory();
}

}  // namespace scull
