#pragma once

#include <string>

#include "framework/core/file_permissions.h"
#include "framework/core/limits.h"
#include "framework/core/place.h"

namespace scull {
namespace detail {
class RandomSource;
}

class Variable;

// Tensors of at most this many elements count as shape arithmetic.
inline constexpr int64_t kSmallTensor = 32;

// What an op asks of whoever runs it. A lone op gets this base, and an executor offers more.
class OpHost {
 public:
  OpHost(const Place& place, FilePermissions files, const Limits& limits = {})
      : place(place), files(std::move(files)), limits(limits) {}
  virtual ~OpHost() = default;

  virtual bool IsConstant(const std::string& /*variable*/) const { return false; }
  // Whether nothing could see it if the running op changed the elements of this input.
  virtual bool MayOverwrite(const Variable& /*input*/) const { return false; }
  // Shape arithmetic sent to a device would have to be waited for, so a program keeps it here.
  virtual bool KeepsSmallWorkOnHost() const { return false; }
  virtual detail::RandomSource& random_source();  // here, the thread's own
  virtual void RunBlock(int /*index*/) {
    Fail(StatusCode::kFailedPrecondition, "an op with a sub-block runs only as part of a program");
  }

  const Place place;
  const FilePermissions files;
  const Limits limits;
};

}  // namespace scull
