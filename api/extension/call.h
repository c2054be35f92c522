#pragma once

#include <absl/container/inlined_vector.h>

#include <exception>
#include <mutex>
#include <vector>

#include "api/extension/attributes.h"
#include "api/extension/handle.h"
#include "framework/registry/execution_context.h"
#include "framework/registry/schema.h"

struct scull_call {};

namespace scull::plugins {

struct Callback {
  scull_callback function = nullptr;
  void* data = nullptr;
};

// What a plug-in's rule or kernel works with. These functions throw, and table.cc keeps that from
// reaching the plug-in. Its lists are inline, because cache misses are most of a call's cost.
class Call : public scull_call {
 public:
  enum class Stage { kDtypeRule, kShapeRule, kPrepare, kCompute };

  Call(Stage stage, const OpSchema& schema, const OpDesc& op);
  virtual ~Call();

  // Throws if the plug-in reports a failure.
  void Run(const Callback& callback);

  // For a catch block.
  void NoteError();
  void FailLater(const char* message);
  const char* error() const { return message_.c_str(); }

  const scull_op_attr* Attr(int index) const;
  int InputCount(int slot) const { return inputs_.Count(slot); }
  int OutputCount(int slot) const { return outputs_.Count(slot); }
  const Handle* Input(int slot, int index) {
    Handle::Reference& handle = lent_[inputs_.Position(slot, index)];
    if (!handle) handle = MakeInput(slot, index);
    return handle.get();
  }

  // Throws unless the plug-in may use this function of the table now.
  void RequireStage(Stage first, Stage last, const char* function) const {
    SCULL_ENFORCE(stage_ >= first && stage_ <= last, function, " cannot be used in ", StageName());
  }

 protected:
  // Numbers the tensors of all the inputs, or of all the outputs, in one row.
  struct Slots {
    int size() const { return starts.back(); }
    int Count(int slot) const {
      return slot >= 0 && slot + 1 < std::ssize(starts) ? starts[slot + 1] - starts[slot] : -1;
    }
    int Position(int slot, int index) const {
      SCULL_ENFORCE(index >= 0 && index < Count(slot), "there is no tensor ", index, " in ", side,
                    " slot ", slot);
      return starts[slot] + index;
    }

    const char* side;
    absl::InlinedVector<int, 4> starts = {0};
  };

  virtual Handle::Reference MakeInput(int slot, int index) = 0;
  const char* StageName() const;

  Stage stage_;
  const OpSchema& schema_;
  const OpDesc& op_;
  Slots inputs_{"input"};
  Slots outputs_{"output"};
  absl::InlinedVector<Handle::Reference, 4> lent_;  // the inputs, then the outputs
  std::exception_ptr error_;

 private:
  std::vector<AttrView> attrs_;
  std::mutex error_mutex_;  // the threads of a parallel loop may all fail
  std::string message_;
  bool has_failed_ = false;
};

DDim ShapeOf(int32_t rank, const int64_t* dims);

}  // namespace scull::plugins
