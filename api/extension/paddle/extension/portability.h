#pragma once

// What differs between systems in these headers, which reach none of Scull's own.

#include "../../../c/plugin.h"

#ifdef _WIN32

#define SCULL_BEGIN_HIDDEN
#define SCULL_END_HIDDEN

// As in windows.h, whose macros would break sources that do not expect them.
struct HINSTANCE__;
extern "C" __declspec(dllimport) HINSTANCE__* GetModuleHandleA(const char*);
extern "C" __declspec(dllimport) long long (*GetProcAddress(HINSTANCE__*, const char*))();

#define SCULL_ADD_PLUGIN_OR_NULL                 \
  reinterpret_cast<int (*)(scull_plugin_entry)>( \
      reinterpret_cast<void*>(GetProcAddress(GetModuleHandleA("scull.dll"), "scull_add_plugin")))

#else

#define SCULL_BEGIN_HIDDEN _Pragma("GCC visibility push(hidden)")
#define SCULL_END_HIDDEN _Pragma("GCC visibility pop")

// It is there if the ops are linked into a program that uses Scull.
extern "C" __attribute__((weak, visibility("default"))) int scull_add_plugin(scull_plugin_entry);

#define SCULL_ADD_PLUGIN_OR_NULL (&scull_add_plugin)

#endif
