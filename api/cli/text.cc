#include "api/cli/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace scull::cli {

std::string Printable(std::string_view text) {
  std::string printable;
  for (const char c : text) {
    printable += absl::ascii_iscntrl(c) ? absl::StrFormat("\\x%02x", c) : std::string(1, c);
  }
  return printable;
}

void PrintLine(std::string_view line) { std::puts(Printable(line).c_str()); }

void PrintNote(std::string_view line) { std::fprintf(stderr, "%s\n", Printable(line).c_str()); }

void PrintTable(const std::vector<std::vector<std::string>>& rows, std::string_view indent) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) line += absl::StrFormat("%-*s  ", widths[i], row[i]);
    absl::StripTrailingAsciiWhitespace(&line);
    PrintLine(line);
  }
}

std::optional<double> ParseReal(const std::string& text) {
  const size_t slash = text.find('/');
  double above = 0;
  double below = 1;
  const bool is_number = absl::SimpleAtod(text.substr(0, slash), &above) &&
                         (slash == text.npos || absl::SimpleAtod(text.substr(slash + 1), &below));
  return is_number && std::isfinite(above / below) ? std::optional(above / below) : std::nullopt;
}

std::string JsonString(std::string_view text) {
  // JSON is Unicode, so a name that is not UTF-8 is given byte by byte.
  const bool is_utf8 = simdjson::validate_utf8(text.data(), text.size());
  std::string json = "\"";
  for (const unsigned char c : text) {
    const bool is_plain = c >= 0x20 && c != '"' && c != '\\' && (c < 0x7f || is_utf8);
    json += is_plain ? std::string(1, static_cast<char>(c)) : absl::StrFormat("\\u%04x", c);
  }
  return json + '"';
}

std::string JsonNumber(double value) {
  return std::isfinite(value) ? absl::StrFormat("%.15g", value) : "null";
}

std::string JsonStrings(const std::vector<std::string>& texts) {
  std::vector<std::string> items(texts.size());
  std::ranges::transform(texts, items.begin(), JsonString);
  return JsonList(items);
}

std::string JsonList(const std::vector<std::string>& items) {
  return "[" + absl::StrJoin(items, ", ") + "]";
}

std::string JsonObject(const JsonMembers& members) {
  const auto format = [](std::string* json, const auto& member) {
    *json += JsonString(member.first) + ": " + member.second;
  };
  return "{" + absl::StrJoin(members, ", ", format) + "}";
}

}  // namespace scull::cli
