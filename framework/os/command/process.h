#pragma once

// What only the `scull` command asks of the system. The library starts no programs.

#include <filesystem>
#include <string>
#include <vector>

#include "framework/os/file.h"

namespace scull::cli {

std::filesystem::path OwnProgramPath();
double PeakResidentMib();
bool ErrorsGoToTerminal();

// Unlike a pipe, it takes any amount without a reader.
FileHandle FileInMemory();

// Runs a program with no shell between, and returns whether it succeeded. A bare name is looked up
// in PATH, and the error is kNotFound if there is no such program. It reads `input` from the start.
bool RunProgram(std::vector<std::string> words, const FileHandle& input, const FileHandle& output,
                const FileHandle& errors);

}  // namespace scull::cli
