#pragma once

#include "framework/core/portability.h"

/* The library exports only what carries this: whatever the installed headers declare, and the few
 * other names that the back ends, the command and the Python package call. */
#define SCULL_API SCULL_EXPORTED
