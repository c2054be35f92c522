// Loading weights onto a device, and the two ceilings on it, as one JSON object. device_loading.py
// adds PyTorch's times.
//
//   device_bench DEVICE MEBIBYTES

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <random>

#include "api/scull.h"

namespace scull {
namespace {

constexpr int kTensors = 400;
constexpr int64_t kChunk = 4 << 20;

// After one call that is not timed: at least three, and then as many as fit in two seconds.
double MedianMilliseconds(FunctionRef<void()> action) {
  using Clock = std::chrono::steady_clock;
  action();
  std::vector<double> times;
  for (double total = 0; times.size() < 3 || total < 2000; total += times.back()) {
    const auto start = Clock::now();
    action();
    times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

DenseTensor Uniform(const DDim& dims, float low, float high) {
  static std::minstd_rand random;
  DenseTensor tensor;
  float* elements = tensor.mutable_data<float>(dims);
  std::generate_n(elements, tensor.numel(),
                  [&] { return std::uniform_real_distribution<float>(low, high)(random); });
  return tensor;
}

class WeightsFile {
 public:
  explicit WeightsFile(int64_t bytes)
      : path_(std::filesystem::temp_directory_path() / StrCat("scull-bench-", getpid())) {
    Scope scope;
    const DenseTensor tensor = Uniform({bytes / kTensors / 4}, -1, 1);
    for (int i = 0; i < kTensors; ++i) {
      *scope.Var(names_.emplace_back(StrCat("w", i)))->GetMutable<DenseTensor>() = tensor;
    }
    OpRegistry::CreateOp("save_combine", {{"X", names_}}, {}, {{"file_path", path_}})
        ->Run(scope, CPUPlace());
    file_ = open(path_.c_str(), O_RDONLY);
  }
  ~WeightsFile() {
    close(file_);
    unlink(path_.c_str());
  }

  // From the page cache, on every core, into memory that is already there.
  double TimeReading() const {
    const auto& cpu = static_cast<CPUContext&>(*DeviceContextPool::Instance().Get(CPUPlace()));
    constexpr int64_t kPiece = 1 << 20;
    std::vector<char> buffers(cpu.threads() * kPiece);
    const auto pieces = static_cast<int64_t>(std::filesystem::file_size(path_) - 1) / kPiece + 1;
    return MedianMilliseconds([&] {
      cpu.ParallelFor(pieces, 1e5, [&](int64_t begin, int64_t end, int worker) {
        for (int64_t i = begin; i < end; ++i) {
          SCULL_ENFORCE(pread(file_, &buffers[worker * kPiece], kPiece, i * kPiece) > 0,
                        "cannot read ", path_);
        }
      });
    });
  }

  double TimeLoading(const Place& place, bool as_fp16) const {
    const auto load = OpRegistry::CreateOp("load_combine", {}, {{"Out", names_}},
                                           {{"file_path", path_}, {"load_as_fp16", as_fp16}});
    return MedianMilliseconds([&] {
      Scope scope;
      load->Run(scope, place);
    });
  }

 private:
  std::string path_;
  std::vector<std::string> names_;
  int file_ = -1;
};

double TimeUploading(const DeviceContext& device, int64_t bytes) {
  const auto staging = device.NewStagingBuffer(kChunk);
  std::fill_n(static_cast<char*>(staging->data), kChunk, 1);
  const auto target = device.NewBuffer(bytes);
  return MedianMilliseconds([&] {
    for (int64_t done = 0; done < bytes; done += kChunk) {
      device.Upload(static_cast<char*>(target->data) + done, staging->data,
                    std::min(kChunk, bytes - done));
    }
    device.Wait();
  });
}

void Measure(const Place& place, int64_t mebibytes) {
  SCULL_ENFORCE(mebibytes > 0 && mebibytes < 1 << 20, "MEBIBYTES must be a positive number");
  DeviceContextPool pool;  // with a thread for each core
  const DeviceContextPool::Activation activation(pool);
  const DeviceContext& device = *pool.Get(place);
  std::string json = StrCat("{\"device\": \"", place, "\", \"mebibytes\": ", mebibytes,
                            ", \"tensors\": ", kTensors);
  const auto report = [&](const std::string& name, double milliseconds) {
    json += StrCat(",\n \"", name, "_ms\": ", std::round(milliseconds * 1000) / 1000);
  };
  const WeightsFile file(mebibytes << 20);
  report("read", file.TimeReading());
  report("upload", TimeUploading(device, mebibytes << 20));
  report("load", file.TimeLoading(place, false));
  report("load_fp16", file.TimeLoading(place, true));
  std::printf("%s}\n", json.c_str());
}

}  // namespace
}  // namespace scull

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("usage: device_bench DEVICE MEBIBYTES\n", stderr);
    return 2;
  }
  scull::Measure(scull::Place::Parse(argv[1]), std::atoll(argv[2]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
