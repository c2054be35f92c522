// Runs a fuzz target on a fixed series of mutations of its seeds, with any compiler. Given a
// folder, it writes the seeds there instead, for libFuzzer to start from.

#include <cstdio>
#include <fstream>
#include <random>

#include "framework/core/log.h"
#include "tests/fuzz/target.h"

namespace {

constexpr int kMutations = 3000;

void Mutate(std::string& bytes, std::mt19937& random) {
  const size_t at = random() % (bytes.size() + 1);
  const size_t count = 1 + random() % 8;
  const auto kind = random() % 8;
  if (kind == 0) {
    bytes.resize(at);
  } else if (kind == 1) {
    bytes.erase(at, count);
  } else if (kind == 2) {
    bytes.replace(at, count, count,
                  "\x00\x7f\xff"
                  "9"[random() % 4]);
  } else if (kind == 3 || at == bytes.size()) {
    for (size_t i = 0; i < count; ++i) bytes.insert(at, 1, static_cast<char>(random()));
  } else if (kind == 4) {
    bytes[at] = static_cast<char>(random());
  } else {
    bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
  }
}

bool IsAccepted(const std::string& bytes) {
  const std::vector<char> exact(bytes.begin(), bytes.end());  // so that a sanitizer sees overruns
  return scull::fuzz::Succeeds([&] { scull::fuzz::Consume({exact.data(), exact.size()}); });
}

}  // namespace

int main(int argc, char** argv) {
  scull::SetWarningHandler([](std::string_view) {});
  const std::vector<std::string> seeds = scull::fuzz::Seeds();
  if (argc > 1) {
    for (size_t i = 0; i < seeds.size(); ++i) {
      std::ofstream(scull::StrCat(argv[1], "/seed", i), std::ios::binary) << seeds[i];
    }
    return 0;
  }

  size_t good_seeds = 0;
  for (const std::string& seed : seeds) good_seeds += IsAccepted(seed);
  scull::fuzz::Require(good_seeds > seeds.size() / 2, "most seeds are accepted");

  std::mt19937 random(1);
  int accepted = 0;
  for (int i = 0; i < kMutations; ++i) {
    std::string bytes = seeds[random() % seeds.size()];
    for (auto count = 1 + random() % 3; count > 0; --count) Mutate(bytes, random);
    accepted += IsAccepted(bytes);
  }
  std::printf("accepted %zu of %zu seeds and %d of %d mutations\n", good_seeds, seeds.size(),
              accepted, kMutations);
  scull::fuzz::Require(accepted > 0 && accepted < kMutations, "mutations reach both outcomes");
}
