#pragma once

// What only the `scull` command asks of the system. The library starts no programs.

#include <filesystem>
#include <string>
#include <vector>

#include "framework/os/file.h"

namespace scull::cli {

// The arguments of main, in UTF-8.
std::vector<std::string> CommandWords(int count, char** words);

std::filesystem::path OwnProgramPath();
double PeakResidentMib();
bool ErrorsGoToTerminal();

// For a C library to read from and close.
int OpenDescriptor(const std::string& path);

// Unlike a pipe, it takes any amount without a reader.
FileHandle FileInMemory();

// Runs a program with no shell between, and returns whether it succeeded. A bare name is looked up
// in PATH, and the error is kNotFound if there is no such program. It reads `input` from the start.
bool RunProgram(std::vector<std::string> words, const FileHandle& input, const FileHandle& output,
                const FileHandle& errors);

}  // namespace scull::cli
