#include "framework/executor/replayer.h"

namespace scull {

Replayer::Replayer(std::vector<const BoundOp*> steps, const Scope& scope, const NameSet& constants,
                   DeviceQueue& queue, Arena& arena)
    : steps_(std::move(steps)), scope_(scope), constants_(constants), queue_(queue), arena_(arena) {
  for (size_t begin = 0, end = 0; begin < steps_.size(); begin = ++end) {
    while (end < steps_.size() && Stretch::Admits(*steps_[end])) ++end;
    AddStretch(begin, end);
  }
}

void Replayer::AddStretch(size_t begin, size_t end) {
  constexpr size_t kFewestSteps = 4;  // a replay costs about as much as launching these
  if (end < begin + kFewestSteps) return;
  const auto steps = std::span(steps_).subspan(begin, end - begin);
  stretches_.emplace(begin, Range{end, Stretch(steps, scope_, constants_)});
}

void Replayer::Run(FunctionRef<void(size_t)> run_step) {
  for (size_t next = 0; next < steps_.size();) {
    const auto found = stretches_.find(next);
    if (found == stretches_.end()) {
      run_step(next++);
      continue;
    }
    const size_t begin = std::exchange(next, found->second.end);
    const std::optional<size_t> obstacle =
        found->second.stretch.Run(queue_, arena_, [&](size_t step) { run_step(begin + step); });
    if (!obstacle) continue;
    stretches_.erase(found);
    AddStretch(begin, begin + *obstacle);
    AddStretch(begin + *obstacle + 1, next);
  }
}

}  // namespace scull
