#pragma once

// Paddle's mark of what a library exports, which wrappers put on their own declarations too.
#ifndef PD_INFER_DECL
#define PD_INFER_DECL __attribute__((visibility("default")))
#endif
