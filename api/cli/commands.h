#pragma once

// The subcommands of `scull`. Each prints its result, or throws scull::Error or UsageError.

#include <optional>
#include <string>
#include <vector>

#include "api/predictor.h"

namespace scull::cli {

// What is given overrides the model's own preprocessing.
struct PictureArguments {
  friend bool operator==(const PictureArguments&, const PictureArguments&) = default;

  std::string size;  // HEIGHT,WIDTH
  std::string mean;
  std::string deviation;
  std::string channel_order;
  std::string pixel_scale;
};

struct RunArguments {
  std::string model;
  PredictorOptions options;
  Predictor::DeviceSettings settings;
  std::optional<uint64_t> seed;
  std::vector<std::string> inputs;  // NAME=FILE
  std::vector<std::string> lods;    // NAME=0,4,9
  PictureArguments picture;
  std::string output_folder;
  bool writes_lod = false;
  int top = 0;
  std::string labels_file;
};

struct BenchArguments {
  std::vector<std::string> shapes;  // NAME=1,3,640,640
  int runs = 50;
  bool profile = false;
  std::string trace_file;
  bool json = false;
};

struct ConvertArguments {
  std::string folder;
  std::string weights = "combined";
  bool fp16 = false;
  bool int8 = false;
};

// A mistake in the command line itself, for exit status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// With its parents, if they are not there.
void MakeFolder(const std::string& folder);

void Run(const RunArguments& arguments);
void Bench(const RunArguments& run, const BenchArguments& arguments);
void Verify(const RunArguments& arguments, double tolerance);
void Inspect(const RunArguments& arguments, bool optimized, bool json);
void Convert(const RunArguments& source, const ConvertArguments& arguments);
void DrawGraph(const RunArguments& arguments, bool optimized, const std::string& file);
void ListOps(const std::string& name, bool json, bool markdown);

bool IsWeightsFile(const std::string& path);

// Lists the tensors of a file that comes without its program.
void InspectWeights(const std::string& path, bool json);

}  // namespace scull::cli
