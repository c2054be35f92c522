#include "api/predictor.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "api/compiled_model.h"
#include "api/original_weights.h"
#include "api/stored_weights.h"
#include "framework/executor/executor.h"
#include "ops/import/single_assignment.h"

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

void CheckIdle(bool is_busy) {
  if (!is_busy) return;
  Fail(StatusCode::kFailedPrecondition,
       "the predictor is in use by another thread; give each thread a clone");
}

// Declared sizes are not checked: published models are run at sizes other than they declare.
void CheckInput(const TensorInfo& info, const DenseTensor& tensor) try {
  SCULL_ENFORCE(tensor.initialized(), "it has not been set");
  tensor.raw_data();
  SCULL_ENFORCE(info.dtype == DataType::kUndefined || tensor.dtype() == info.dtype, "it must be ",
                info.dtype, ", but is ", tensor.dtype());
  // Old files say nothing of a rank in the same way as new ones say 0-d.
  SCULL_ENFORCE(!info.dims || info.dims->empty() || std::ssize(*info.dims) == tensor.rank(),
                "it must have ", info.dims->size(), " axes, like ", *info.dims, ", but has shape ",
                tensor.dims());
  CheckLoD(tensor);
} catch (...) {
  RethrowWithContext(StrCat("input '", info.name, "': "));
}

OpenOptions ForOpening(const PredictorOptions& options) {
  return {.params = options.params, .threads = options.threads, .map_weights = options.map_weights};
}

ModelSource SourceOf(Model model) {
  for (const auto& [name, weight] : model.weights) {
    SCULL_ENFORCE(weight.initialized(), "weight '", name, "' holds no data");
    model.program.blocks.at(0).vars[name].persistable = true;
  }
  return {std::move(model.program), "built in code",
          [weights = std::move(model.weights)](const Place&) { return weights; }};
}

// What a predictor and its clones have in common.
struct Family {
  ModelSource source;
  PredictorOptions options;
  std::vector<TensorInfo> inputs = DescribeVariables(source.program, source.program.InputNames());
  std::vector<TensorInfo> outputs = DescribeVariables(source.program, source.program.OutputNames());
};

}  // namespace

class Predictor::Impl {
 public:
  // Holds the predictor for one call, and makes its contexts the thread's.
  class Use {
   public:
    explicit Use(Impl& impl) : busy_(impl.busy_), activation_(impl.contexts_) {
      CheckIdle(busy_.exchange(true));
    }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { busy_ = false; }

   private:
    std::atomic<bool>& busy_;
    DeviceContextPool::Activation activation_;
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
  static std::unique_ptr<Impl> Open(const Opener& open, const PredictorOptions& options) try {
    auto impl = std::make_unique<Impl>(std::make_shared<Family>(Family{open(), options}));
    const Use use(*impl);
    impl->CompileAndBind();
    return impl;
  } catch (...) {
    RethrowWithContext("");
  }

  const Family& family() const { return *family_; }
  bool is_busy() const { return busy_; }
  TensorArray& feeds() { return feeds_; }
  TensorArray& fetches() { return fetches_; }

  std::unique_ptr<Impl> Clone() const {
    auto clone = std::make_unique<Impl>(family_);
    const Use use(*clone);
    const std::lock_guard lock(cloning_mutex_);
    clone->originals_.CopyVariablesFrom(originals_);
    if (model_) clone->Bind(model_);
    return clone;
  }

  void Run(Profile* profile) try {
    for (DenseTensor& output : fetches()) output.ResetBuffer();
    for (size_t i = 0; i < feeds().size(); ++i) CheckInput(family_->inputs[i], feeds()[i]);
    if (!model_) CompileAndBind();
    for (const std::string& name : originals_.variable_names()) {
      InScope(name) = originals_.Get(name);
    }
    executor_->Run(profile);
    // An output can be a view of an input, a weight or another output. The host may write to any.
    for (DenseTensor& output : fetches()) {
      if (!executor_->arena().IsSoleUser(output)) output = CopyTo(output, CPUPlace());
    }
  } catch (...) {
    for (DenseTensor& output : fetches()) output.ResetBuffer();  // half a result is none
    for (const std::string& name : options().keep) {
      if (!IsWeight(name)) DropValue(name);
    }
    RethrowWithContext("");
  }

  const DenseTensor& GetTensor(std::string_view name) {
    if (const int i = IndexOf(family_->outputs, name); i >= 0) return fetches()[i];
    if (const int i = IndexOf(family_->inputs, name); i >= 0) return feeds()[i];
    const VarDesc* var = family_->source.program.FindVar(0, name);
    const bool is_weight = IsWeight(name);
    const bool is_updated_by_ops = is_weight && model_ && model_->written.contains(name);
    if (is_updated_by_ops || (!is_weight && std::ranges::count(options().keep, name) > 0)) {
      return InScope(name);
    }
    SCULL_ENFORCE(!var || is_weight, "variable '", name,
                  "' does not outlive a run; list it in the options' `keep`");
    const std::lock_guard lock(cloning_mutex_);
    return originals_.Get(name);
  }

  DenseTensor& MutableWeight(std::string_view name) {
    const std::lock_guard lock(cloning_mutex_);
    const bool was_constant = !originals_.variable_names().contains(name);
    DenseTensor& weight = originals_.MakeVariable(name);
    if (was_constant) model_.reset();  // it has this weight folded into others
    return weight;
  }

  Model ToModel() {
    const std::lock_guard lock(cloning_mutex_);
    return {family_->source.program, originals_.Snapshot()};
  }

  void ShrinkMemory() {
    if (executor_) executor_->ReleaseMemory();
  }

 private:
  const PredictorOptions& options() const { return family_->options; }
  DenseTensor& InScope(std::string_view name) {
    return *scope_.Var(name)->GetMutable<DenseTensor>();
  }

  bool IsWeight(std::string_view name) const {
    const VarDesc* var = family_->source.program.FindVar(0, name);
    return var && var->persistable;
  }

  // The variable stays, because the host may hold the address of a kept one.
  void DropValue(std::string_view name) {
    if (scope_.Var(name)->IsType<DenseTensor>()) InScope(name).ResetBuffer();
  }

  void CompileAndBind() { Bind(Compile(family_->source, options(), originals_.variable_names())); }

  // Tensors share their buffers, so a scope of its own costs a predictor no copy of the weights.
  void Bind(std::shared_ptr<const CompiledModel> model) {
    executor_.reset();
    for (const std::string& name : scope_.LocalVarNames()) {
      if (!model->written.contains(name)) DropValue(name);  // what ops have updated lives on
    }
    Executor::Options settings{options().place, options().limits};
    settings.kept.insert(options().keep.begin(), options().keep.end());
    for (const auto& [name, weight] : model->weights) {
      if (!InScope(name).initialized()) InScope(name) = weight;
      if (!model->written.contains(name)) settings.constants.insert(name);
    }
    executor_ = std::make_unique<Executor>(model->program, scope_, std::move(settings));
    const std::lock_guard lock(cloning_mutex_);
    model_ = std::move(model);
  }

  const std::shared_ptr<const Family> family_;
  std::atomic<bool> busy_ = false;
  DeviceContextPool contexts_;
  Scope scope_;
  TensorArray& feeds_ = *scope_.Var(kFeedList)->GetMutable<TensorArray>();
  TensorArray& fetches_ = *scope_.Var(kFetchList)->GetMutable<TensorArray>();
  std::unique_ptr<Executor> executor_;

  // Guards changes to the two below, so that any thread may clone a predictor, even a busy one.
  mutable std::mutex cloning_mutex_;
  std::shared_ptr<const CompiledModel> model_;  // null when it has to be compiled again
  OriginalWeights originals_;
};

Predictor::Predictor(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}

Predictor::Predictor(const std::string& model, const PredictorOptions& options)
    : impl_(Impl::Open([&] { return OpenModel(model, ForOpening(options)); }, options)) {}

Predictor::Predictor(Model model, const PredictorOptions& options)
    : impl_(Impl::Open([&] { return SourceOf(std::move(model)); }, options)) {}

Predictor Predictor::FromMemory(std::string_view program, std::string_view weights,
                                const PredictorOptions& options) {
  const auto open = [&] {
    const DenseTensor bytes =
        MakeTensor(DataType::kUInt8, {std::ssize(weights)}, weights.data(), weights.size());
    return OpenModelInMemory(program, bytes, ForOpening(options));
  };
  return Predictor(Impl::Open(open, options));
}

Predictor::Predictor(Predictor&&) noexcept = default;
Predictor& Predictor::operator=(Predictor&&) noexcept = default;
Predictor::~Predictor() = default;

Predictor Predictor::Clone() const { return Predictor(impl_->Clone()); }

const std::vector<TensorInfo>& Predictor::inputs() const { return impl_->family().inputs; }
const std::vector<TensorInfo>& Predictor::outputs() const { return impl_->family().outputs; }

DenseTensor& Predictor::Input(std::string_view name) { return Input(InputIndex(inputs(), name)); }

DenseTensor& Predictor::Input(int index) {
  CheckIndex(index, inputs().size(), "input");
  CheckIdle(impl_->is_busy());
  return impl_->feeds()[index];
}

const DenseTensor& Predictor::Output(int index) const {
  CheckIndex(index, outputs().size(), "output");
  CheckIdle(impl_->is_busy());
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

}  // namespace scull
