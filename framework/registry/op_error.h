#pragma once

#include "framework/core/scope.h"
#include "framework/registry/op_desc.h"

namespace scull {

// An error that names its op. The parts are kept for whoever can put it in better words.
class OpError final : public Error {
 public:
  struct Parts {
    OpDesc op;
    std::string cause;
  };

  OpError(StatusCode code, const std::string& message, Parts parts)
      : Error(code, message), parts_(std::make_shared<Parts>(std::move(parts))) {}
  const OpDesc& op() const { return parts_->op; }
  const std::string& cause() const { return parts_->cause; }

 private:
  std::shared_ptr<const Parts> parts_;  // so that copying the error cannot fail
};

// For a catch block: throws what was caught as an OpError that gives the op, its variables and
// their shapes. One from a loop's body passes unchanged, as does an interruption.
[[noreturn]] void RethrowFromOp(const OpDesc& op, const Scope& scope);

}  // namespace scull
