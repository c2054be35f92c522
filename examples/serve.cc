// Serves requests from many threads with a few clones of one predictor, which share its weights.
//
//   example_serve examples/digits

#include <scull/scull.h>

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <mutex>

using namespace scull;

// Lends each request a predictor that is idle, and makes it wait if there is none.
class Pool {
 public:
  Pool(const Predictor& original, int size) {
    for (int i = 0; i < size; ++i) idle_.push_back(original.Clone());
  }

  // Any thread may call this. The outputs keep their values through the clone's later runs.
  std::vector<DenseTensor> Run(const NamedTensors& inputs) {
    Predictor predictor = Take();
    try {
      std::vector<DenseTensor> outputs = predictor.Run(inputs);
      GiveBack(std::move(predictor));
      return outputs;
    } catch (const Error&) {
      GiveBack(std::move(predictor));  // a bad request does it no harm
      throw;
    }
  }

 private:
  Predictor Take() {
    std::unique_lock lock(mutex_);
    has_idle_.wait(lock, [&] { return !idle_.empty(); });
    Predictor predictor = std::move(idle_.back());
    idle_.pop_back();
    return predictor;
  }

  void GiveBack(Predictor predictor) {
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(predictor));
    has_idle_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable has_idle_;
  std::vector<Predictor> idle_;
};

int main(int argc, char** argv) try {
  const std::string folder = argc > 1 ? argv[1] : "examples/digits";
  const DenseTensor images = ReadNpy(folder + "/images.npy");

  // The requests keep the cores busy, so each run stays on one thread.
  const Predictor original(folder + "/model", {.threads = 1});
  Pool pool(original, 3);

  const auto read_digit = [&](int64_t index) {
    DenseTensor image(DataType::kFloat32, {1, 1, 8, 8});
    image.ShareBufferWith(images, index * image.numel());
    const auto scores = ToVector<float>(pool.Run({{original.inputs()[0].name, image}})[0]);
    return std::ranges::max_element(scores) - scores.begin();
  };
  std::vector<std::future<std::ptrdiff_t>> answers;
  for (int64_t index = 0; index < images.dims()[0]; ++index) {
    answers.push_back(std::async(std::launch::async, read_digit, index));
  }
  std::printf("read:");
  for (auto& answer : answers) std::printf(" %td", answer.get());
  std::printf("\n");
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
