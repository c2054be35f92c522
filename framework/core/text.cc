#include "framework/core/text.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

namespace scull {
std::string ToString(std::span<const int64_t> values) {
  return "[" + absl::StrJoin(values, ", ") + "]";
}

namespace detail {

std::string RealToString(double value) { return absl::StrCat(value); }

void TextPiece::AppendLiteral(std::string& text, const void* literal) {
  text += static_cast<const char*>(literal);
}

std::string Concatenate(std::initializer_list<TextPiece> pieces) {
  std::string text;
  for (const TextPiece& piece : pieces) piece.AppendTo(text);
  return text;
}

}  // namespace detail
}  // namespace scull
