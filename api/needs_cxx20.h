#pragma once

#include "framework/core/portability.h"

// A missing header stops the compiler at once, where #error would be the first of a hundred errors.
#if SCULL_CXX_STANDARD < 202002L
#include <scull_needs_C++20__compile_with_-std=c++20>
#endif
