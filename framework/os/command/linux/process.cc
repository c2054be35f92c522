#include <fcntl.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <fstream>

#include "framework/os/command/process.h"

namespace scull::cli {

std::vector<std::string> CommandWords(int count, char** words) { return {words, words + count}; }

// /proc/self/exe would be the loader, if the program was started through that.
std::filesystem::path OwnProgramPath() {
  return std::filesystem::canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN)));
}

// getrusage would report the peak of the process that started this one, if that was higher.
double PeakResidentMib() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  double kib = 0;
  status >> kib;
  return kib / 1024;
}

bool ErrorsGoToTerminal() { return isatty(STDERR_FILENO) != 0; }

int OpenDescriptor(const std::string& path) {
  const int number = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (number < 0) FailOnFile("read", path, errno);
  return number;
}

FileHandle FileInMemory() {
  const int number = memfd_create("scull", MFD_CLOEXEC);
  if (number < 0) FailOnFile("make", "a file in memory", errno);
  return {number, "a file in memory"};
}

bool RunProgram(std::vector<std::string> words, const FileHandle& input, const FileHandle& output,
                const FileHandle& errors) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  lseek(input.number(), 0, SEEK_SET);
  std::signal(SIGCHLD, SIG_DFL);  // if the caller ignored it, there would be no status to wait for
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.number(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.number(), STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) FailOnFile("start", words[0], error);
  int status = 0;
  if (waitpid(child, &status, 0) < 0) FailOnFile("wait for", words[0], errno);
  return status == 0;
}

}  // namespace scull::cli
