#include "framework/core/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>
#include <utility>

#include "framework/os/fork.h"

namespace scull {
namespace {

struct Warnings {
  Warnings() { logger.set_pattern("%n: %l: %v"); }

  // Ours alone and in no registry, so a host's spdlog settings and ours never meet.
  spdlog::logger logger{"scull", std::make_shared<spdlog::sinks::stderr_sink_st>()};
  std::function<void(std::string_view)> handler;
};

std::mutex warnings_mutex;

Warnings& warnings() {
  static auto* const instance = new Warnings;
  return *instance;
}

}  // namespace

void Warn(std::string_view message) {
  std::function<void(std::string_view)> handler;
  {
    const ForkSafeLock lock(warnings_mutex);
    handler = warnings().handler;
    if (!handler) warnings().logger.log(spdlog::level::warn, {message.data(), message.size()});
  }
  if (handler) handler(message);
}

void SetWarningHandler(std::function<void(std::string_view)> handler) {
  const ForkSafeLock lock(warnings_mutex);
  warnings().handler = std::move(handler);
}

}  // namespace scull
