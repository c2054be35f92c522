#pragma once

// A missing header stops the compiler at once, where #error would be the first of a hundred errors.
#if __cplusplus < 202002L
#include <scull_needs_C++20__compile_with_-std=c++20>
#endif
