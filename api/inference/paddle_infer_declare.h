#pragma once

// Paddle's mark of what a library exports, which wrappers put on their own declarations too.
#ifndef PD_INFER_DECL
#ifdef _WIN32
#define PD_INFER_DECL
#else
#define PD_INFER_DECL __attribute__((visibility("default")))
#endif
#endif
