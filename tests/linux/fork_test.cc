// Living in a host that forks.

#include <sys/wait.h>
#include <unistd.h>

#include <future>
#include <set>
#include <thread>

#include "api/c/scull.h"
#include "api/scull.h"
#include "tests/api/endless_loop.h"

namespace scull::testing {
namespace {

using Throws = std::vector<int64_t>;

Throws Throw(Predictor& dice) { return ToVector<int64_t>(dice.Run()[0]); }
Throws Throw(Predictor&& dice) { return Throw(dice); }

// What `draw` gives in a forked child.
Throws InChild(const std::function<Throws()>& draw) {
  Throws throws(32);
  const auto bytes = static_cast<ssize_t>(throws.size() * sizeof(int64_t));
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  const pid_t child = fork();
  if (child == 0) _exit(write(ends[1], draw().data(), bytes) != bytes);
  close(ends[1]);
  CHECK(read(ends[0], throws.data(), bytes) == bytes);
  close(ends[0]);
  waitpid(child, nullptr, 0);
  return throws;
}

TEST_CASE("forked children draw other numbers until they are seeded") {
  Predictor dice("tests/fixtures/dice.pbtxt");
  dice.SetSeed(5);
  std::set<Throws> throws;
  for (int i = 0; i < 2; ++i) {
    throws.insert(InChild([&] { return Throw(dice); }));
    throws.insert(InChild([&] { return Throw(dice.Clone()); }));
  }
  const Throws reseeded = InChild([&] {
    dice.SetSeed(5);
    return Throw(dice);
  });
  CHECK(reseeded == Throw(dice));
  throws.insert(reseeded);
  CHECK(throws.size() == 5);
}

#ifndef SCULL_SANITIZER  // they cannot follow a fork of several threads

// Whether the body returns true in a child, and in good time.
bool HoldsInChild(const std::function<bool()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      _exit(body() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST_CASE("a thread pool survives a fork") {
  const CPUContext context({.threads = 2});
  const auto adds_up = [&] {
    std::atomic<int64_t> sum = 0;
    context.Launch(100, [&](int64_t i) { sum += i; }, 1e5);
    return sum == 4950;
  };
  CHECK(adds_up());
  CHECK(HoldsInChild(adds_up));
}

TEST_CASE("a child can work whatever other threads were doing at the fork") {
  const NamedTensors images = {{"image", ReadNpy("examples/digits/images.npy")}};
  Predictor shared("examples/digits/model", {.threads = 2});
  const FloatList answer = ToVector<float>(shared.Run(images)[0]);
  SetWarningHandler([](std::string_view) {});
  const std::vector<std::function<void()>> activities = {
      [] { Predictor("examples/celsius.pbtxt"); }, [] { OpRegistry::Types(); },
      [] { Warn("busy"); }, [&] { shared.Clone().Run(images); }, [&] { shared.ToModel(); }};
  std::atomic<bool> is_over = false;
  std::vector<std::jthread> threads;
  for (const auto& activity : activities) {
    threads.emplace_back([&] {
      while (!is_over) activity();
    });
  }
  for (int i = 0; i < 30; ++i) {
    CHECK(HoldsInChild([&] {
      Warn("in the child");
      Predictor("examples/celsius.pbtxt");
      return ToVector<float>(shared.Clone().Run(images)[0]) == answer;
    }));
  }
  is_over = true;
}

TEST_CASE("a predictor that was running at the fork says so, and can be cloned and destroyed") {
  auto predictor =
      std::make_unique<Predictor>(Predictor::FromMemory(kLoop, {}, {.limits = kEndless}));
  std::atomic<bool> has_begun = false;
  predictor->SetCancelCheck([&] { return !(has_begun = true); });
  auto status = std::async(std::launch::async, [&] { return RunLoop(*predictor, true); });
  while (!has_begun) std::this_thread::yield();
  CHECK(HoldsInChild([&] {
    std::string message;
    try {
      predictor->Run();
    } catch (const Error& error) {
      message = error.what();
    }
    Predictor clone = predictor->Clone();
    predictor.reset();
    return message.find("forked") != std::string::npos && RunLoop(clone, false) == 0;
  }));
  predictor->Cancel();
  CHECK(status.get() == SCULL_CANCELLED);
}

#endif

}  // namespace
}  // namespace scull::testing
