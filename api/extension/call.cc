#include "api/extension/call.h"

#include "api/extension/table.h"

namespace scull::plugins {

Call::Call(Stage stage, const OpSchema& schema, const OpDesc& op)
    : stage_(stage), schema_(schema), op_(op) {
  for (const SlotSpec& slot : schema.inputs) {
    inputs_.starts.push_back(inputs_.size() + static_cast<int>(op.Inputs(slot.name).size()));
  }
  for (const SlotSpec& slot : schema.outputs) {
    const size_t count = slot.duplicable ? op.Outputs(slot.name).size() : 1;
    outputs_.starts.push_back(outputs_.size() + static_cast<int>(count));
  }
  lent_.resize(inputs_.size() + outputs_.size());
  for (const AttrSpec& attr : schema.attrs) attrs_.emplace_back(attr.name, op.GetAttr(attr.name));
}

Call::~Call() = default;

void Call::Run(const Callback& callback) {
  if (error_) {
    error_ = nullptr;
    message_.clear();
    has_failed_ = false;
  }
  const int status = callback.function(&kTable, this, callback.data);
  if (status == 0 && !has_failed_) return;
  if (error_) std::rethrow_exception(error_);
  Fail(StatusCode::kInternal, StageName(), " returned status ", status);
}

void Call::NoteError() {
  if (has_failed_) return;  // the plug-in's own words come first
  error_ = std::current_exception();
  try {
    RethrowWithContext("");
  } catch (const std::exception& error) {
    message_ = error.what();
  }
}

void Call::FailLater(const char* message) {
  const std::lock_guard lock(error_mutex_);
  try {
    // Passing on the table's own message keeps its status code too.
    if (!error_ || !message || message != message_) {
      Fail(StatusCode::kInvalidArgument, message ? message : "it failed");
    }
  } catch (...) {
    NoteError();
  }
  has_failed_ = true;
}

const scull_op_attr* Call::Attr(int index) const {
  SCULL_ENFORCE(index >= 0 && index < std::ssize(attrs_), "there is no attribute ", index);
  return attrs_[index].get();
}

const char* Call::StageName() const {
  constexpr const char* kNames[] = {"the dtype rule", "the shape rule", "the kernel's preparation",
                                    "the kernel"};
  return kNames[static_cast<int>(stage_)];
}

DDim ShapeOf(int32_t rank, const int64_t* dims) {
  SCULL_ENFORCE(rank == 0 || (rank > 0 && dims), "a shape of rank ", rank, " has no sizes");
  return DDim(std::span(dims, rank));
}

}  // namespace scull::plugins
