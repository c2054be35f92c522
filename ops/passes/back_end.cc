#include "ops/passes/back_end.h"

#include <map>

#include "framework/os/fork.h"

namespace scull {
namespace {

std::mutex back_ends_mutex;

BackEnd& BackEndOfKind(std::string_view kind) {
  const ForkSafeLock lock(back_ends_mutex);
  static auto* const back_ends = new std::map<std::string, BackEnd>;
  return (*back_ends)[std::string(kind)];
}

}  // namespace

bool RegisterBackEnd(std::string_view place_kind, BackEnd back_end) {
  BackEndOfKind(place_kind) = std::move(back_end);
  return true;
}

const BackEnd& BackEndOf(const Place& place) { return BackEndOfKind(place.kind()); }

}  // namespace scull
