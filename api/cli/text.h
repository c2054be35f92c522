#pragma once

// Names come from files, so all of them go through here on their way to a terminal or to JSON.

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace scull::cli {

// Spells out control characters, so that a name cannot drive the terminal.
std::string Printable(std::string_view text);
void PrintLine(std::string_view line);
// What was done on the way, on standard error.
void PrintNote(std::string_view line);
// Pads the cells into columns.
void PrintTable(const std::vector<std::vector<std::string>>& rows, std::string_view indent = "");

// A finite number, or a fraction of two such as Python's "1./255.".
std::optional<double> ParseReal(const std::string& text);

// Each of these returns JSON, and the last two take it.
std::string JsonString(std::string_view text);
std::string JsonNumber(double value);
std::string JsonStrings(const std::vector<std::string>& texts);
std::string JsonList(const std::vector<std::string>& items);
using JsonMembers = std::vector<std::pair<std::string, std::string>>;
std::string JsonObject(const JsonMembers& members);

}  // namespace scull::cli
