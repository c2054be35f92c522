#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "framework/core/names.h"
#include "framework/core/scope.h"
#include "framework/executor/arena.h"
#include "framework/executor/interruption.h"
#include "framework/executor/profile.h"
#include "framework/program/program.h"
#include "framework/registry/op_host.h"

namespace scull {

class ExecutionContext;
class OperatorBase;

// Runs a verified program against a scope. It looks every name up once, into a flat list of steps
// for each block. The DeviceContextPool that is active when it is made must be active when it runs,
// and outlive it.
class Executor final : OpHost {
 public:
  struct Options {
    Place place;
    Limits limits = {};
    NameSet constants = {};                  // variables whose values will never change
    NameSet kept = {};                       // variables that the host will read after a run
    detail::RandomSource* random = nullptr;  // if not the thread's own
  };

  // Makes in `scope` the variables that it lacks. No two blocks may use one name for two variables.
  Executor(const Program& program, Scope& scope, Options options);
  ~Executor() override;

  // Returns when the place has finished. After an error the executor is as good as new.
  void Run(const Interruption& interruption, Profile* profile = nullptr);
  void ReleaseMemory();
  const Arena& arena() const { return arena_; }

 private:
  struct Step;

  bool IsConstant(const std::string& name) const override { return constants_.contains(name); }
  bool MayOverwrite(const Variable& input) const override;
  bool KeepsSmallWorkOnHost() const override { return true; }
  detail::RandomSource& random_source() override {
    return random_ ? *random_ : OpHost::random_source();
  }
  void RunBlock(int index) override;

  void MakeVariables(const Program& program);
  void BindSteps(const Program& program, const NameSet& kept);
  void RunSteps(int block);
  void RunStep(Step& step);
  void HandOverInput(const ExecutionContext& context) const;
  void RunAndTime(Step& step);

  Scope& scope_;
  NameSet constants_;
  detail::RandomSource* random_;
  DeviceContext& host_;
  DeviceContext& device_;
  Arena arena_;
  std::vector<std::unique_ptr<OperatorBase>> operators_;
  std::vector<std::vector<std::optional<Step>>> blocks_;  // optional, since a Step cannot move
  std::vector<Variable*> temporaries_;
  std::vector<Variable*> kept_;
  const Step* running_ = nullptr;
  int64_t passes_ = 0;
  const Interruption* interruption_ = nullptr;
  Profile* profile_ = nullptr;
  std::chrono::steady_clock::time_point run_start_;
};

}  // namespace scull
