#pragma once

// Questions about a program's variables, in all of its blocks.

#include <string>

#include "framework/core/names.h"
#include "framework/program/program.h"

namespace scull {

NameSet ReadVariables(const Program& program);
NameSet WrittenVariables(const Program& program);

// `stem`, lengthened until no block declares it.
std::string UnusedName(const Program& program, std::string stem);

}  // namespace scull
