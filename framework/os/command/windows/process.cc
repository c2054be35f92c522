#include <fcntl.h>
#include <io.h>

#include <cerrno>
#include <cstdlib>

#include "framework/os/command/process.h"
#include "framework/os/path.h"
#include "framework/os/windows/api.h"

// These need windows.h first.
#include <psapi.h>
#include <shellapi.h>

namespace scull::cli {
namespace {

// Unlike AsText, it keeps backslashes.
std::string Narrowed(const wchar_t* word) {
  const std::u8string text = std::filesystem::path(word).u8string();
  return {text.begin(), text.end()};
}

// So that the C runtime reads it back as one word. Backslashes are special only before a quote.
std::wstring Quoted(const std::wstring& word) {
  std::wstring quoted = L"\"";
  size_t backslashes = 0;
  for (const wchar_t letter : word) {
    if (letter == L'"') quoted.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, L'\\') + L'"';
}

// Left to itself, Windows would look in the working directory first.
std::wstring FindProgram(const std::string& name) {
  const wchar_t* folders = _wgetenv(L"PATH");
  std::wstring found = FilledText([&](wchar_t* text, DWORD size) {
    return SearchPathW(folders ? folders : L";", AsPath(name).c_str(), L".exe", size, text,
                       nullptr);
  });
  if (found.empty()) FailOnFile("start", name, ENOENT);
  return found;
}

HANDLE Inheritable(const FileHandle& file) {
  SetHandleInformation(HandleOf(file), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  return HandleOf(file);
}

}  // namespace

std::vector<std::string> CommandWords(int, char**) {
  int count = 0;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> words;
  for (int i = 0; i < count; ++i) words.push_back(Narrowed(wide[i]));
  LocalFree(wide);
  return words;
}

std::filesystem::path OwnProgramPath() {
  return FilledText(
      [](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); });
}

double PeakResidentMib() {
  PROCESS_MEMORY_COUNTERS counters{};
  K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return static_cast<double>(counters.PeakWorkingSetSize) / (1 << 20);
}

bool ErrorsGoToTerminal() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0;
}

int OpenDescriptor(const std::string& path) {
  const int number = _wopen(AsPath(path).c_str(), _O_RDONLY | _O_BINARY | _O_NOINHERIT);
  if (number < 0) FailOnFile("read", path, errno);
  return number;
}

// A temporary file reaches the disk only if memory runs short.
FileHandle FileInMemory() {
  wchar_t name[MAX_PATH];
  if (!GetTempFileNameW(std::filesystem::temp_directory_path().c_str(), L"scl", 0, name)) {
    FailOnFile("make", "a temporary file", LastError());
  }
  const HANDLE handle =
      CreateFileW(name, GENERIC_READ | GENERIC_WRITE, kShareAll, nullptr, CREATE_ALWAYS,
                  FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr);
  if (handle == INVALID_HANDLE_VALUE) FailOnFile("make", "a temporary file", LastError());
  return Owning(handle, "a temporary file");
}

bool RunProgram(std::vector<std::string> words, const FileHandle& input, const FileHandle& output,
                const FileHandle& errors) {
  const std::wstring program = FindProgram(words[0]);
  std::wstring line;
  for (const std::string& word : words) line += Quoted(AsPath(word).native()) + L' ';
  SetFilePointer(HandleOf(input), 0, nullptr, FILE_BEGIN);
  STARTUPINFOW start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdInput = Inheritable(input);
  start.hStdOutput = Inheritable(output);
  start.hStdError = Inheritable(errors);
  PROCESS_INFORMATION child{};
  if (!CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr,
                      &start, &child)) {
    FailOnFile("start", words[0], LastError());
  }
  WaitForSingleObject(child.hProcess, INFINITE);
  DWORD status = 1;
  GetExitCodeProcess(child.hProcess, &status);
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  return status == 0;
}

}  // namespace scull::cli
