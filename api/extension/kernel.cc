#include "api/extension/kernel.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <atomic>
#include <optional>

#include "api/extension/rules.h"
#include "framework/registry/bound_op.h"

namespace scull::plugins {
namespace {

class TableKernel final : public OpKernelBase {
 public:
  explicit TableKernel(const KernelFunctions& functions) : functions_(functions) {}

  void Prepare(const ExecutionContext& context) override {
    if (!call_) call_.emplace(context, functions_);
    call_->Prepare();
  }
  void Compute(const ExecutionContext&) const override { call_->Compute(); }

 private:
  const KernelFunctions& functions_;
  mutable std::optional<KernelCall> call_;
};

}  // namespace

// An entry carries one pointer to its maker, and ours is to the plug-in's functions.
detail::KernelEntry EntryFor(const KernelFunctions& functions, DataType dtype, SourceLocation at) {
  using Pointer = KernelEntry::Function;
  return {.place_kind = functions.place,
          .name = "plug-in",
          .at = at,
          .dtype = dtype,
          .make = [](Pointer pointer) -> std::unique_ptr<OpKernelBase> {
            return std::make_unique<TableKernel>(*reinterpret_cast<KernelFunctions*>(pointer));
          },
          .function = reinterpret_cast<Pointer>(const_cast<KernelFunctions*>(&functions))};
}

KernelCall::KernelCall(const ExecutionContext& context, const KernelFunctions& functions)
    : Call(Stage::kPrepare, InfoOf(context).schema, context.op().desc()),
      context_(context),
      functions_(functions),
      device_(context.device_context()),
      cpu_(static_cast<CPUContext&>(*DeviceContextPool::Instance().Get(CPUPlace()))),
      host_(BoundOp::Of(context).host()),
      sources_(inputs_.size()),
      is_set_(outputs_.size()) {
  FindWrittenInputs();
}

KernelCall::~KernelCall() {
  if (state_ && functions_.destroy) functions_.destroy(state_);
}

void KernelCall::FindWrittenInputs() {
  const OpTraits& traits = InfoOf(context_).traits;
  std::map<std::string_view, Source> by_name;
  for (int slot = 0; slot < std::ssize(schema_.inputs); ++slot) {
    const std::string& name = schema_.inputs[slot].name;
    const std::vector<std::string>& variables = op_.Inputs(name);
    const std::vector<std::string>& afterwards = op_.Outputs(AfterWriting(name));
    const auto output = std::ranges::find_if(schema_.outputs, [&](const SlotSpec& spec) {
      const auto input = traits.in_place.find(spec.name);
      return input != traits.in_place.end() && input->second == name;
    });
    for (int i = 0; i < std::ssize(variables); ++i) {
      Source& source = by_name[variables[i]];
      if (!traits.written_inputs.contains(name)) {
        source.is_also_only_read = true;
        continue;
      }
      if (!source.is_written) source = {true, source.is_also_only_read, slot, i};
      Written written{slot, i};
      if (i < std::ssize(afterwards)) written.afterwards = context_.scope().FindVar(afterwards[i]);
      if (output != schema_.outputs.end())
        written.in_place_output = output - schema_.outputs.begin();
      written_.push_back(written);
    }
  }
  for (const Written& input : written_) {
    sources_[inputs_.Position(input.slot, input.index)] =
        by_name[op_.Inputs(schema_.inputs[input.slot].name)[input.index]];
  }
  std::erase_if(written_, [](const Written& w) { return !w.afterwards && w.in_place_output < 0; });
}

// An input that may be written to is copied, unless nothing else could see the change.
Handle::Reference KernelCall::MakeInput(int slot, int index) {
  const Variable& variable = *context_.InputVarsAt(slot)[index];
  const DenseTensor& tensor = variable.Get<DenseTensor>();
  const Source& source = sources_[inputs_.starts[slot] + index];
  if (!source.is_written || stage_ != Stage::kCompute) return Handle::Of(tensor);
  if (source.first_slot != slot || source.first_index != index) {
    return Handle::Of(Handle::TensorOf(Input(source.first_slot, source.first_index)));
  }
  if (!source.is_also_only_read && host_.MayOverwrite(variable)) return Handle::Of(tensor);
  return Copy(tensor.buffer()->place.kind().data(), tensor);
}

void KernelCall::Prepare() {
  const std::vector<ValueType> promised = PromisedTypes(context_);
  promised_.assign(promised.begin(), promised.end());
  stage_ = Stage::kPrepare;
  if (functions_.prepare.function) RunAndTakeBack(functions_.prepare);
}

void KernelCall::Compute() {
  stage_ = Stage::kCompute;
  for (char& is_set : is_set_) is_set = false;
  RunAndTakeBack(functions_.compute);
}

// The arena counts a buffer as free only when no handle holds it.
void KernelCall::RunAndTakeBack(const Callback& callback) {
  const absl::Cleanup take_back = [&] {
    for (Handle::Reference& handle : lent_) handle.reset();
    replaced_.clear();
  };
  Run(callback);
  if (stage_ == Stage::kCompute) FinishOutputs();
}

void KernelCall::FinishOutputs() {
  for (const auto& [slot, index, afterwards, output] : written_) {
    const DenseTensor& tensor = Handle::TensorOf(Input(slot, index));
    if (afterwards) *afterwards->GetMutable<DenseTensor>() = tensor;
    if (index < OutputCount(output) && !is_set_[outputs_.Position(output, index)]) {
      SetOutput(output, index, tensor);
    }
  }
  for (int slot = 0, position = 0; position < outputs_.size(); ++position) {
    if (is_set_[position]) continue;
    while (outputs_.starts[slot + 1] <= position) ++slot;
    if (schema_.outputs[slot].dispensable) continue;
    if (error_) std::rethrow_exception(error_);  // the kernel has overlooked it
    Fail(StatusCode::kInternal, "the kernel gave no tensor for output '",
         schema_.outputs[slot].name, "'");
  }
}

const Handle* KernelCall::AllocateOutput(int slot, int index, int32_t dtype, const DDim& dims) {
  Handle::Reference& handle = lent_[inputs_.size() + outputs_.Position(slot, index)];
  if (handle) replaced_.push_back(std::move(handle));
  handle = Allocate(nullptr, dtype, dims);
  SetOutput(slot, index, Handle::TensorOf(handle.get()));
  return handle.get();
}

void KernelCall::SetOutput(int slot, int index, const DenseTensor& tensor) {
  const int position = outputs_.Position(slot, index);
  const std::string& name = schema_.outputs[slot].name;
  const auto [dtype, rank] = promised_[slot];
  SCULL_ENFORCE(dtype == DataType::kUndefined || dtype == tensor.dtype(), "the kernel gave ",
                tensor, " for output '", name, "', which is declared to be ", dtype);
  SCULL_ENFORCE(rank < 0 || rank == tensor.rank(), "the kernel gave ", tensor, " for output '",
                name, "', which is declared to have rank ", rank);
  SCULL_ENFORCE_LE(tensor.rank(), host_.limits.max_rank, "rank of output '", name, "'");
  const Place place = tensor.place();
  SCULL_ENFORCE(place == device_.place() || place.is_cpu(), "the kernel runs on ", device_.place(),
                ", but gave a tensor on ", place, " for output '", name, "'");

  DenseTensor& output = *context_.OutputVarsAt(slot)[index]->GetMutable<DenseTensor>();
  // The shape rule has passed on an input's offsets, which fit only as many rows.
  if (!output.lod().empty() && (tensor.rank() == 0 || tensor.dims()[0] != output.dims()[0])) {
    output.set_lod({});
  }
  output.Resize(tensor.dims()).ShareBufferWith(tensor);
  is_set_[position] = true;
}

bool KernelCall::IsConstant(int slot) const {
  return InputCount(slot) > 0 && context_.IsConstant(schema_.inputs[slot].name);
}

const DeviceContext& KernelCall::DeviceOf(const char* place) const {
  if (!place || place == functions_.place) return device_;
  SCULL_ENFORCE(place == CPUContext::kKind, "the kernel runs on ", device_.place(),
                ", so it cannot have a tensor on ", place);
  return cpu_;
}

Handle::Reference KernelCall::Allocate(const char* place, int32_t dtype, const DDim& dims) const {
  return Handle::Allocated(DeviceOf(place), DataTypeFromNumber(dtype), dims);
}

Handle::Reference KernelCall::Copy(const char* place, const DenseTensor& tensor) const {
  DenseTensor copy;
  DeviceContextPool::Instance().Copy(tensor, DeviceOf(place).place(), &copy);
  if (copy.place().is_cpu() && !tensor.place().is_cpu()) device_.CheckIndexFault();
  return Handle::Of(copy);
}

void KernelCall::ParallelFor(int64_t count, double cost, scull_loop_body body, void* data) {
  SCULL_ENFORCE(body != nullptr, "the body of a parallel loop is NULL");
  std::atomic<int> failure = 0;
  cpu_.ParallelFor(count, cost, [&](int64_t begin, int64_t end, int worker) {
    if (failure != 0) return;
    if (const int status = body(begin, end, worker, data)) failure = status;
  });
  SCULL_ENFORCE(failure == 0, "the body of a parallel loop returned status ", failure.load());
}

}  // namespace scull::plugins
