#include "framework/os/command/streams.h"

#include <fcntl.h>
#include <io.h>

#include <cstdio>
#include <cstdlib>

#include "framework/os/windows/api.h"

namespace scull::cli {

void SetUpStandardStreams() {
  _setmode(_fileno(stdin), _O_BINARY);
  for (FILE* stream : {stdout, stderr}) {
    DWORD mode = 0;
    const auto handle = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
    if (GetConsoleMode(handle, &mode)) {
      SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    } else {
      _setmode(_fileno(stream), _O_BINARY);
    }
  }
  // The console belongs to the shell, which expects its own code page back.
  static const UINT earlier_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] {
    std::fflush(nullptr);
    SetConsoleOutputCP(earlier_page);
  });
}

}  // namespace scull::cli
