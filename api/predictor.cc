#include "api/predictor.h"

#include <algorithm>
#include <atomic>

#include "api/compiled_model.h"
#include "api/original_weights.h"
#include "api/run_error.h"
#include "api/state.h"
#include "api/stored_weights.h"
#include "framework/core/device_registry.h"
#include "framework/executor/executor.h"
#include "framework/os/fork.h"
#include "framework/os/pages.h"
#include "framework/program/variables.h"
#include "framework/registry/op_precedence.h"
#include "framework/registry/random_source.h"
#include "ops/import/lowerings.h"

namespace scull {
namespace {

int IndexOf(const std::vector<TensorInfo>& infos, std::string_view name) {
  const auto found = std::ranges::find(infos, name, &TensorInfo::name);
  return found == infos.end() ? -1 : static_cast<int>(found - infos.begin());
}

void CheckIndex(int index, size_t count, const char* what) {
  if (index >= 0 && std::cmp_less(index, count)) return;
  Fail(StatusCode::kOutOfRange, "there is no ", what, " ", index, ": the model has ", count);
}

int InputIndex(const std::vector<TensorInfo>& inputs, std::string_view name) {
  const int index = IndexOf(inputs, name);
  if (index >= 0) return index;
  const std::vector<std::string> known = NamesOf(inputs);
  Fail(StatusCode::kNotFound, "the model has no input '", name, "'; it has ", QuotedList(known),
       DidYouMean(name, known));
}

// In place of the fork generation of the thread that is using a predictor.
constexpr int kNoUser = -1;

void CheckIdle(int user) {
  if (user == kNoUser) return;
  Fail(StatusCode::kFailedPrecondition,
       user == ForkGeneration()
           ? "the predictor is in use by another thread; give each thread a clone"
           : "the predictor was in use by another thread when this process was forked; use a "
             "clone of it");
}

OpenOptions ForOpening(const PredictorOptions& options) {
  return {.params = options.params, .threads = options.threads, .map_weights = options.map_weights};
}

ModelSource SourceOf(Model model) {
  for (auto& [name, weight] : model.weights) {
    SCULL_ENFORCE(weight.initialized(), "weight '", name, "' holds no data");
    weight = Unshared(std::move(weight));
    model.program.blocks.at(0).vars[name].persistable = true;
  }
  return {std::move(model.program), "built in code",
          [weights = std::move(model.weights)](const Place&) { return weights; }};
}

NamedTensors FailForLackOfOriginals(const Place&) {
  Fail(StatusCode::kFailedPrecondition,
       "the model was read from memory without a copy, so its original weights are gone");
}

std::vector<bool> FindReadInputs(const Program& program) {
  const NameSet read = ReadVariables(program);
  std::vector<bool> is_read;
  for (const std::string& name : program.InputNames()) is_read.push_back(read.contains(name));
  return is_read;
}

// What a predictor and its clones have in common.
struct Family {
  ModelSource source;
  PredictorOptions options;
  Predictor::DeviceSettings settings;
  std::vector<TensorInfo> inputs = DescribeVariables(source.program, source.program.InputNames());
  std::vector<TensorInfo> outputs = DescribeVariables(source.program, source.program.OutputNames());
  std::vector<bool> is_input_read = FindReadInputs(source.program);
  OpEpoch ops = CurrentOpEpoch();
};

}  // namespace

class Predictor::Impl {
 public:
  // Holds the predictor for one call, and makes its contexts and its ops the thread's.
  class Use {
   public:
    explicit Use(Impl& impl)
        : user_(impl.user_), activation_(impl.contexts_), ops_(impl.family_->ops) {
      if (impl.generation_ != ForkGeneration()) CheckNotLostToFork(impl.options().place);
      int user = kNoUser;
      user_.compare_exchange_strong(user, ForkGeneration());
      CheckIdle(user);
    }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { user_ = kNoUser; }

   private:
    std::atomic<int>& user_;
    DeviceContextPool::Activation activation_;
    OpsAsOf ops_;
  };

  explicit Impl(std::shared_ptr<const Family> family)
      : family_(std::move(family)),
        contexts_({options().threads, options().cpus, options().allow_tf32}),
        originals_(family_->source) {
    feeds().resize(family_->inputs.size());
    fetches().resize(family_->outputs.size());
    contexts_.Get(options().place);  // an unusable device is reported before any weight is read
  }

  template <typename Opener>
  static std::unique_ptr<Impl> Open(const Opener& open, const PredictorOptions& options,
                                    const DeviceSettings& settings,
                                    bool can_read_again = true) try {
    const OpsAsOf latest(OpEpoch::kLatest);  // even within an op of an older predictor
    const auto family = std::make_shared<Family>(Family{open(), options, settings});
    auto impl = std::make_unique<Impl>(family);
    const Use use(*impl);
    impl->CompileAndBind();
    if (!can_read_again) family->source.load_weights = FailForLackOfOriginals;
    return impl;
  } catch (...) {
    RethrowWithContext("");
  }

  // What a thread or a driver left behind in a parent process is in no state to be taken apart.
  static void Destroy(std::unique_ptr<Impl> impl) {
    if (impl && impl->generation_ != ForkGeneration() &&
        (impl->user_ != kNoUser || IsLostToFork(impl->options().place))) {
      std::ignore = impl.release();
    }
  }

  const Family& family() const { return *family_; }
  int user() const { return user_; }
  Interruption& interruption() { return interruption_; }
  TensorArray& feeds() { return feeds_; }
  TensorArray& fetches() { return fetches_; }

  std::unique_ptr<Impl> Clone() const {
    auto clone = std::make_unique<Impl>(family_);
    const Use use(*clone);
    std::shared_ptr<const CompiledModel> model;
    {
      const ForkSafeLock lock(cloning_mutex_);
      clone->originals_.CopyVariablesFrom(originals_);
      clone->interruption_.set_time_limit(interruption_.time_limit());
      clone->Seed(clone_seeds_.NextKey());
      model = model_;
    }
    if (model) clone->Bind(std::move(model));
    return clone;
  }

  void SetTimeLimit(Interruption::Seconds limit) {
    const ForkSafeLock lock(cloning_mutex_);
    interruption_.set_time_limit(limit);
  }

  void SetSeed(uint64_t seed) {
    const ForkSafeLock lock(cloning_mutex_);
    Seed(seed);
  }

  void Run(Profile* profile) try {
    interruption_.BeginRun();
    for (DenseTensor& output : fetches()) output.ResetBuffer();
    for (size_t i = 0; i < feeds().size(); ++i) {
      if (family_->is_input_read[i]) {
        CheckInput(family_->inputs[i], feeds()[i]);
      } else if (!feeds()[i].initialized()) {  // exports keep such inputs, and callers skip them
        feeds()[i] = MakeTensor<float>({0}, {});
      }
    }
    if (!model_) CompileAndBind();
    for (const std::string& name : originals_.variable_names()) {
      InScope(name) = originals_.Own(name);
    }
    Execute(profile);
    SeparateFromHost();
  } catch (...) {
    for (DenseTensor& output : fetches()) output.ResetBuffer();  // half a result is none
    for (const std::string& name : options().keep) {
      if (!IsWeight(name) && !(model_ && model_->weights.contains(name))) DropValue(name);
    }
    RethrowWithContext("");
  }

  const DenseTensor& GetTensor(std::string_view name) {
    if (const int i = IndexOf(family_->outputs, name); i >= 0) return fetches()[i];
    if (const int i = IndexOf(family_->inputs, name); i >= 0) return feeds()[i];
    const VarDesc* var = family_->source.program.FindVar(0, name);
    const bool is_weight = IsWeight(name);
    if (!is_weight && std::ranges::count(options().keep, name) > 0) return InScope(name);
    SCULL_ENFORCE(!var || is_weight, "variable '", name,
                  "' does not outlive a run; list it in the options' `keep`");
    return OwnWeight(name);
  }

  DenseTensor& MutableWeight(std::string_view name) {
    DenseTensor& weight = OwnWeight(name);
    const ForkSafeLock lock(cloning_mutex_);
    if (originals_.MakeVariable(name)) model_.reset();  // it has this weight folded into others
    return weight;
  }

  Model ToModel() {
    NamedTensors weights = originals_.Snapshot();
    for (auto& [name, weight] : weights) {
      if (state_names_.contains(name) && !originals_.IsOwn(name)) {
        weight = CopyTo(InScope(name), CPUPlace());
      }
    }
    return {family_->source.program, std::move(weights)};
  }

  bool IsOversized() const { return executor_ && executor_->arena().IsOversized(); }

  void ShrinkMemory() {
    if (!executor_) return;
    executor_->ReleaseMemory();
    // The outputs stay where they are, but one may lie in a slot that is far larger.
    for (const DenseTensor& output : fetches()) {
      if (output.buffer().use_count() != 1 || !output.place().is_cpu()) continue;
      const char* start = static_cast<const char*>(output.buffer()->data);
      const char* elements = static_cast<const char*>(output.raw_data());
      DiscardPages(start, elements);
      DiscardPages(elements + output.bytes(), start + output.buffer()->size);
    }
  }

 private:
  const PredictorOptions& options() const { return family_->options; }
  DenseTensor& InScope(std::string_view name) {
    return *scope_.Var(name)->GetMutable<DenseTensor>();
  }

  void Seed(uint64_t seed) {
    random_.Seed(seed);
    clone_seeds_.Seed(random_.NextKey());
  }

  bool IsWeight(std::string_view name) const {
    const VarDesc* var = family_->source.program.FindVar(0, name);
    return var && var->persistable;
  }

  // The host sees a buffer that ops update through a copy too, so that its address stays.
  DenseTensor& OwnWeight(std::string_view name) {
    if (!originals_.IsOwn(name)) {
      SetOwnWeight(name, state_names_.contains(name) ? InScope(name) : originals_.TakeStored(name));
    }
    return originals_.Own(name);
  }

  void SetOwnWeight(std::string_view name, const DenseTensor& value) {
    const ForkSafeLock lock(cloning_mutex_);
    originals_.SetOwn(name, value);
  }

  void Execute(Profile* profile) {
    state_.BeginRun();
    try {
      executor_->Run(interruption_, profile);
    } catch (const OpError& error) {
      state_.UndoRun();
      throw ExplainRunError(error, family_->source.program, options(), feeds());
    } catch (...) {
      state_.UndoRun();
      throw;
    }
  }

  // What outlives a run can be a view of an input, a weight or another such value, and the host may
  // write to any of them.
  void SeparateFromHost() {
    const Arena& arena = executor_->arena();
    MakePrivate(fetch_list_, arena);
    for (const std::string& name : options().keep) {
      if (!IsWeight(name)) MakePrivate(*scope_.Var(name), arena);
    }
    state_.EndRun(arena);
    for (const std::string& name : state_names_) {
      if (originals_.IsOwn(name)) SetOwnWeight(name, InScope(name));
    }
  }

  // The variable stays, because the host may hold the address of a kept one.
  void DropValue(std::string_view name) {
    if (scope_.Var(name)->IsType<DenseTensor>()) InScope(name).ResetBuffer();
  }

  void CompileAndBind() {
    Bind(Compile(family_->source, options(), family_->settings, originals_.variable_names()));
  }

  // Tensors share their buffers, so a scope of its own costs a predictor no copy of the weights.
  void Bind(std::shared_ptr<const CompiledModel> model) {
    executor_.reset();
    for (const std::string& name : scope_.LocalVarNames()) {
      if (!model->written.contains(name)) DropValue(name);  // what ops have updated lives on
    }
    Executor::Options settings{options().place, options().limits};
    settings.random = &random_;
    settings.kept.insert(options().keep.begin(), options().keep.end());
    for (const auto& [name, weight] : model->weights) {
      if (!InScope(name).initialized()) InScope(name) = weight;
      if (!model->written.contains(name)) settings.constants.insert(name);
    }
    executor_ = std::make_unique<Executor>(model->program, scope_, std::move(settings));
    state_names_ = model->written;
    state_ = State(state_names_, scope_);
    state_.EndRun(executor_->arena());  // the first values are the model's, which clones share
    const ForkSafeLock lock(cloning_mutex_);
    model_ = std::move(model);
  }

  const std::shared_ptr<const Family> family_;
  const int generation_ = ForkGeneration();
  std::atomic<int> user_ = kNoUser;
  Interruption interruption_;
  detail::RandomSource random_;
  DeviceContextPool contexts_;
  Scope scope_;
  TensorArray& feeds_ = *scope_.Var(kFeedList)->GetMutable<TensorArray>();
  Variable& fetch_list_ = *scope_.Var(kFetchList);
  TensorArray& fetches_ = *fetch_list_.GetMutable<TensorArray>();
  NameSet state_names_;
  State state_;
  std::unique_ptr<Executor> executor_;

  // Guards the time limit and the three below, so that any thread may clone a predictor, even a
  // busy one.
  mutable std::mutex cloning_mutex_;
  std::shared_ptr<const CompiledModel> model_;  // null when it has to be compiled again
  OriginalWeights originals_;
  mutable detail::RandomSource clone_seeds_;
};

Predictor::Predictor(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

Predictor::Predictor(const std::string& model, const PredictorOptions& options)
    : Predictor(model, options, {}) {}

Predictor::Predictor(Model model, const PredictorOptions& options)
    : Predictor(std::move(model), options, {}) {}

Predictor Predictor::FromMemory(std::string_view program, std::string_view weights,
                                const PredictorOptions& options) {
  return FromBytes(program, weights, true, options, {});
}

Predictor Predictor::FromMemoryWithoutCopy(std::string_view program, std::string_view weights,
                                           const PredictorOptions& options) {
  return FromBytes(program, weights, false, options, {});
}

Predictor::Predictor(const std::string& model, const PredictorOptions& options,
                     const DeviceSettings& settings)
    : impl_(Impl::Open([&] { return OpenModel(model, ForOpening(options)); }, options, settings)) {}

Predictor::Predictor(Model model, const PredictorOptions& options, const DeviceSettings& settings)
    : impl_(Impl::Open([&] { return SourceOf(std::move(model)); }, options, settings)) {}

Predictor Predictor::FromBytes(std::string_view program, std::string_view weights, bool keep_copy,
                               const PredictorOptions& options, const DeviceSettings& settings) {
  const auto open = [&] {
    DenseTensor lent(DataType::kUInt8, {std::ssize(weights)});
    lent.ResetBuffer(
        std::make_shared<Buffer>(Buffer{const_cast<char*>(weights.data()), weights.size()}));
    OpenOptions opening = ForOpening(options);
    opening.map_weights &= keep_copy;
    return OpenModelInMemory(program, keep_copy ? CopyTo(lent, CPUPlace()) : lent, opening);
  };
  return Predictor(Impl::Open(open, options, settings, keep_copy));
}

Predictor::Predictor(Predictor&&) noexcept = default;

Predictor& Predictor::operator=(Predictor&& other) noexcept {
  Impl::Destroy(std::exchange(impl_, std::move(other.impl_)));
  return *this;
}

Predictor::~Predictor() { Impl::Destroy(std::move(impl_)); }

Predictor Predictor::Clone() const { return Predictor(impl_->Clone()); }

const std::vector<TensorInfo>& Predictor::inputs() const { return impl_->family().inputs; }
const std::vector<TensorInfo>& Predictor::outputs() const { return impl_->family().outputs; }

DenseTensor& Predictor::Input(std::string_view name) { return Input(InputIndex(inputs(), name)); }

DenseTensor& Predictor::Input(int index) {
  CheckIndex(index, inputs().size(), "input");
  CheckIdle(impl_->user());
  return impl_->feeds()[index];
}

const DenseTensor& Predictor::Output(int index) const {
  CheckIndex(index, outputs().size(), "output");
  CheckIdle(impl_->user());
  return impl_->fetches()[index];
}

const std::vector<DenseTensor>& Predictor::Run(const NamedTensors& inputs) {
  const Impl::Use use(*impl_);
  for (const auto& [name, tensor] : inputs) {
    impl_->feeds()[InputIndex(this->inputs(), name)] = tensor;
  }
  impl_->Run(nullptr);
  return impl_->fetches();
}

const std::vector<DenseTensor>& Predictor::Run() { return Run({}); }

Profile Predictor::RunWithProfile() {
  const Impl::Use use(*impl_);
  Profile profile;
  impl_->Run(&profile);
  return profile;
}

void Predictor::Cancel() noexcept { impl_->interruption().Cancel(); }

void Predictor::SetTimeLimit(std::chrono::duration<double> limit) {
  SCULL_ENFORCE(limit.count() >= 0, "a time limit must be 0 or more seconds, not ", limit.count());
  const Impl::Use use(*impl_);
  impl_->SetTimeLimit(limit);
}

void Predictor::SetSeed(uint64_t seed) {
  const Impl::Use use(*impl_);
  impl_->SetSeed(seed);
}

void Predictor::SetCancelCheck(std::function<bool()> should_cancel) {
  const Impl::Use use(*impl_);
  impl_->interruption().set_check(std::move(should_cancel));
}

const DenseTensor& Predictor::GetTensor(std::string_view name) {
  const Impl::Use use(*impl_);
  return impl_->GetTensor(name);
}

std::vector<std::string> Predictor::WeightNames() const {
  return StoredVariableNames(impl_->family().source.program);
}

DenseTensor& Predictor::MutableWeight(std::string_view name) {
  const Impl::Use use(*impl_);
  return impl_->MutableWeight(name);
}

Model Predictor::ToModel() {
  const Impl::Use use(*impl_);
  return impl_->ToModel();
}

void Predictor::ShrinkMemory() {
  const Impl::Use use(*impl_);
  impl_->ShrinkMemory();
}

void Predictor::TrimMemory() {
  const Impl::Use use(*impl_);
  if (impl_->IsOversized()) impl_->ShrinkMemory();
}

}  // namespace scull
