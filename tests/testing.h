#pragma once

// What every test includes: Catch2, version 2 or 3, and a few helpers.

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/catch_tostring.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
using Catch::Approx;
inline auto Says(const std::string& text) { return Catch::Matchers::ContainsSubstring(text); }
#else
#include <catch2/catch.hpp>
inline auto Says(const std::string& text) { return Catch::Matchers::Contains(text); }
#endif

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>

#include "framework/core/tensor.h"
#include "framework/os/path.h"
#include "tests/system.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SCULL_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SCULL_SANITIZER
#endif
#endif

namespace scull::testing {

// A test gets the threads that it asks for, however few cores the machine has.
inline const bool kOversubscribed = (SetEnvironment("SCULL_OVERSUBSCRIBE", "1"), true);

// Ends the test program, which CTest then lists as skipped. Keep tests that may skip in a file of
// their own.
[[noreturn]] inline void SkipProgram(const std::string& reason) {
  std::printf("skipped: %s\n", reason.c_str());
  std::exit(77);
}

// The folder of published models. Skips if there is none.
inline std::filesystem::path Corpus() {
  const char* folder = std::getenv("SCULL_CORPUS");
  if (!folder || !std::filesystem::is_directory(folder)) SkipProgram("SCULL_CORPUS is not set");
  return folder;
}

inline std::string Contents(const std::string& path) {
  std::ifstream file(AsPath(path), std::ios::binary);
  REQUIRE(file);
  return (std::ostringstream() << file.rdbuf()).str();
}

inline std::string Put(const std::string& path, const std::string& bytes) {
  std::ofstream(AsPath(path), std::ios::binary) << bytes;
  return path;
}

// Its name is not ASCII, so that every test with files also tests such paths.
class TempFolder {
 public:
  TempFolder() {
    const std::string start =
        AsText(std::filesystem::temp_directory_path() / AsPath("scull-模型-"));
    do {
      path_ = start + std::to_string(std::random_device()());
    } while (!std::filesystem::create_directory(AsPath(path_)));
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() { std::filesystem::remove_all(AsPath(path_)); }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace scull::testing

template <>
struct Catch::StringMaker<scull::DDim> {
  static std::string convert(const scull::DDim& dims) { return ToString(dims); }
};
