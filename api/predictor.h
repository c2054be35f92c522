#pragma once

// clang-format off
#include "api/needs_cxx20.h"
// clang-format on

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/core/limits.h"
#include "framework/executor/profile.h"
#include "framework/program/program.h"

namespace scull {

struct PredictorOptions {
  Place place = CPUPlace();
  int threads = 0;             // at most, and if 0 exactly, as many as can run at once
  std::vector<int> cpus = {};  // if given, worker threads run only on these cores
  bool optimize = true;        // false runs the program as written, on the plain kernels
  bool allow_tf32 = false;     // lets a GPU trade precision for speed

  std::string params = {};   // the weights file, if it is not where the layout says
  bool map_weights = false;  // safetensors only; a file that shrinks meanwhile kills the process

  // Folders that the program's own file ops may use, beyond reading beneath the program.
  std::vector<std::string> allow_read = {};
  std::vector<std::string> allow_write = {};
  Limits limits = {};

  std::vector<std::string> keep = {};  // intermediate variables that GetTensor will be asked for
};

// An input or output as the program declares it.
struct TensorInfo {
  std::string name;
  DataType dtype = DataType::kUndefined;
  std::optional<std::vector<int64_t>> dims = {};  // -1 for a size that varies
};

// Loads a model once and runs it many times. One thread may use a predictor at a time; for more,
// give each a Clone. Every failure is a scull::Error, after which the predictor is still usable.
class SCULL_API Predictor {
 public:
  // Options that only a device other than the CPU has.
  struct DeviceSettings {
    // With kFloat16, convolutions, matrix products and what lies between them hold half precision.
    DataType precision = DataType::kFloat32;
    bool outputs_on_device = false;
  };

  // `model` is a folder, a program file or a path prefix, in any format that Scull reads.
  explicit Predictor(const std::string& model, const PredictorOptions& options = {});
  explicit Predictor(Model model, const PredictorOptions& options = {});
  // From the bytes of a program file and of a combined weights file. It keeps a copy of them, from
  // which it reads the original weights when they are asked for.
  static Predictor FromMemory(std::string_view program, std::string_view weights = {},
                              const PredictorOptions& options = {});
  // The same in half the memory: it keeps no copy, so it cannot give or change a weight later.
  static Predictor FromMemoryWithoutCopy(std::string_view program, std::string_view weights = {},
                                         const PredictorOptions& options = {});

  // The same four, with settings.
  Predictor(const std::string& model, const PredictorOptions& options,
            const DeviceSettings& settings);
  Predictor(Model model, const PredictorOptions& options, const DeviceSettings& settings);
  static Predictor FromBytes(std::string_view program, std::string_view weights, bool keep_copy,
                             const PredictorOptions& options, const DeviceSettings& settings);

  Predictor(Predictor&&) noexcept;
  Predictor& operator=(Predictor&&) noexcept;
  ~Predictor();

  // Shares this one's weights, and may run beside it.
  Predictor Clone() const;

  const std::vector<TensorInfo>& inputs() const;
  const std::vector<TensorInfo>& outputs() const;

  // Sets the named inputs, runs, and returns the outputs in order, on the CPU unless the settings
  // say otherwise. The list is reused by the next run, but a copy of a tensor keeps its values, and
  // is the host's to change.
  const std::vector<DenseTensor>& Run(const NamedTensors& inputs);

  // The same in steps. An input keeps its address and its value from run to run.
  DenseTensor& Input(std::string_view name);
  DenseTensor& Input(int index);
  const std::vector<DenseTensor>& Run();
  const DenseTensor& Output(int index) const;

  // Runs, and says how long each op took.
  Profile RunWithProfile();

  // These end a run before its next op or loop pass, with kCancelled or kDeadlineExceeded.
  // Any thread or signal handler may call Cancel. It does nothing if no run is under way.
  void Cancel() noexcept;
  // For each later run, also of later clones. Zero takes the limit away.
  void SetTimeLimit(std::chrono::duration<double> limit);
  // For a host that has to be asked. It is called very often, on the thread that called Run.
  void SetCancelCheck(std::function<bool()> should_cancel);

  // Makes the random ops of later runs repeatable, on any number of threads. Each later clone gets
  // a seed of its own from this one. A forked child draws other numbers until it is seeded too.
  void SetSeed(uint64_t seed);

  // An input, an output, a weight, or a variable named in `keep`.
  const DenseTensor& GetTensor(std::string_view name);

  std::vector<std::string> WeightNames() const;
  // This predictor's own copy of a weight, which it reads afresh at every later run.
  DenseTensor& MutableWeight(std::string_view name);
  // The program as it was read, with this predictor's weights.
  Model ToModel();

  // Gives back the memory of activations. The next run takes what it needs again.
  void ShrinkMemory();
  // The same, but only if it is over twice what runs keep needing. It may follow every run.
  void TrimMemory();

 private:
  class Impl;
  explicit Predictor(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace scull
