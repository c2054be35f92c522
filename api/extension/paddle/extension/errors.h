#pragma once

// Part of paddle/extension.h: PD_CHECK and PD_THROW.

namespace paddle {

struct PD_Exception : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace scull_glue {

template <typename... Pieces>
std::string Text(const Pieces&... pieces) {
  std::ostringstream text;
  static_cast<void>((text << ... << pieces));
  return text.str();
}

template <typename... Pieces>
[[noreturn]] void Throw(const Pieces&... pieces) {
  throw PD_Exception(Text(pieces...));
}

[[noreturn]] inline void ThrowFrom(const char* file, int line, const char* otherwise,
                                   const std::string& message) {
  Throw(message.empty() ? otherwise : message, " (at ", file, ":", line, ")");
}

}  // namespace scull_glue
}  // namespace paddle

#define PD_CHECK(condition, ...)                                                  \
  do {                                                                            \
    if (!(condition)) {                                                           \
      ::paddle::scull_glue::ThrowFrom(__FILE__, __LINE__, "expected " #condition, \
                                      ::paddle::scull_glue::Text(__VA_ARGS__));   \
    }                                                                             \
  } while (false)

#define PD_THROW(...)                                                         \
  do {                                                                        \
    ::paddle::scull_glue::ThrowFrom(__FILE__, __LINE__, "it failed",          \
                                    ::paddle::scull_glue::Text(__VA_ARGS__)); \
  } while (false)
