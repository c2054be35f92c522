#pragma once

#include "api/c/plugin.h"

namespace scull::plugins {

extern const scull_plugin_api kTable;

}  // namespace scull::plugins
