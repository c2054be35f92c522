#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "api/cli/commands.h"
#include "api/cli/text.h"
#include "api/plugin.h"
#include "framework/os/command/process.h"
#include "framework/os/command/streams.h"

namespace scull::cli {
namespace {

constexpr int kBadModelOrInput = 1;
constexpr int kBadUsage = 2;

// A flag that may be repeated and takes one value each time, so that it cannot swallow MODEL.
void AddRepeated(CLI::App& command, const char* flag, std::vector<std::string>& values,
                 const char* value_name, const char* help) {
  command.add_option(flag, values, help)->type_name(value_name)->allow_extra_args(false);
}

Place PlaceIn(const std::string& text) try {
  const Place place = Place::Parse(absl::AsciiStrToLower(text));
  SCULL_ENFORCE(place.kind() != "gpu", "write cuda for a GPU");
  return place;
} catch (const Error& error) {
  throw UsageError(StrCat("--device: ", error.what()));
}

uint64_t SeedIn(const std::string& text) {
  if (uint64_t seed = 0; absl::SimpleAtoi(text, &seed)) return seed;
  throw UsageError(StrCat("--seed: '", text, "' is not a whole number from 0 to 2^64 - 1"));
}

class CommandLine {
 public:
  CommandLine() {
    app_.allow_windows_style_options(false);  // a path may start with a slash
    app_.require_subcommand(1);
    app_.set_version_flag("--version", "scull " SCULL_VERSION);

    CLI::App& run = Add("run", "Run a model once and summarise its outputs",
                        "scull run ch_PP-OCRv3_det -i x=page.png -o results", [&] { Run(run_); });
    AddRunOptions(run);
    run.add_option("-o,--output", run_.output_folder, "Write output_<column>.npy files here")
        ->type_name("DIR");
    run.add_flag("--write-lod", run_.writes_lod, "Also write their sequence offsets, as .lod files")
        ->needs("--output");
    run.add_option("--top", run_.top, "Print a classifier's best classes")
        ->check(CLI::Range(1, 100'000'000).description(""));
    run.add_option("--labels", run_.labels_file, "Their names, one a line")->type_name("FILE");

    CLI::App& bench =
        Add("bench", "Time a model", "scull bench ch_PP-OCRv3_det --shape 1,3,640,640 --threads 2",
            [&] { Bench(run_, bench_); });
    AddRunOptions(bench);
    AddRepeated(bench, "--shape", bench_.shapes, "[NAME=]1,3,640,640",
                "Make up an input of this shape; several shapes for one input take turns");
    bench.add_option("--runs", bench_.runs, "Timed runs (50)")
        ->check(CLI::Range(1, 100'000'000).description(""));
    bench.add_flag("--profile", bench_.profile, "Give time, GFLOP/s and kernel for each op");
    bench.add_option("--trace", bench_.trace_file, "Write one run as a trace that Perfetto opens")
        ->type_name("FILE");
    bench.add_flag("--json", bench_.json, "Print JSON");

    CLI::App& verify = Add("verify", "Check a device or the passes against the plain CPU kernels",
                           "scull verify ch_PP-OCRv3_det -i x=page.png --device cuda",
                           [&] { Verify(run_, tolerance_.value_or(is_half() ? 3e-2 : 1e-3)); });
    AddRunOptions(verify);
    verify
        .add_option("--tolerance", tolerance_,
                    "As a share of a tensor's largest value (0.001, or 0.03 with --half)")
        ->check(CLI::Range(0.0, 1.0).description(""));

    CLI::App& inspect = Add("inspect", "Describe a model, or list a weights file",
                            "scull inspect ch_PP-OCRv3_det --device cuda",
                            [&] { Inspect(run_, optimized_, json_); });
    AddModelOptions(inspect);
    inspect.add_flag("--optimized", optimized_,
                     "Count the ops after the passes, and say why any stay on plain kernels");
    inspect.add_flag("--json", json_, "Print JSON");

    CLI::App& convert = Add("convert", "Save a model again, with its weights in another form",
                            "scull convert ch_PP-OCRv3_det det_small --weights safetensors --fp16",
                            [&] { Convert(run_, convert_); });
    AddModelFiles(convert);
    convert.add_option("OUT", convert_.folder, "The folder to write")->required();
    convert.add_option("--weights", convert_.weights, "How to store the weights (combined)")
        ->check(CLI::IsMember({"safetensors", "combined", "separate"}));
    convert.add_flag("--fp16", convert_.fp16, "Store float32 weights as float16");
    convert.add_flag("--int8", convert_.int8, "Store the weights of linear layers as int8");

    CLI::App& graph = Add("graph", "Draw a model's program with Graphviz",
                          "scull graph ch_PP-OCRv3_det --optimized -o det.svg",
                          [&] { DrawGraph(run_, optimized_, drawing_); });
    AddModelOptions(graph);
    graph.add_flag("--optimized", optimized_, "Draw it after the passes, which need the weights");
    graph
        .add_option("-o,--output", drawing_,
                    "A .svg, .png, .pdf or .dot file; without it, DOT is printed")
        ->type_name("FILE");

    CLI::App& ops = Add("ops", "List the ops, or describe one", "scull ops conv2d",
                        [&] { ListOps(op_name_, json_, markdown_); });
    ops.add_option("NAME", op_name_, "An op's type");
    ops.add_flag("--json", json_, "Print JSON");
    ops.add_flag("--markdown", markdown_, "Print the op reference");
  }

  int Main(const std::vector<std::string>& words) {
    try {
      // CLI11 takes them from the back.
      app_.parse(std::vector(words.rbegin(), words.rend() - (words.empty() ? 0 : 1)));
      SCULL_ENFORCE(std::fflush(stdout) == 0, "cannot write to standard output");
      return 0;
    } catch (const CLI::ParseError& error) {
      return error.get_exit_code() == 0 ? app_.exit(error) : ReportUsage(error);
    } catch (const UsageError& error) {
      return Report(error.what(), kBadUsage);
    } catch (const std::exception& error) {
      return Report(error.what(), kBadModelOrInput);
    }
  }

 private:
  static int Report(std::string_view message, int status) {
    std::fprintf(stderr, "scull: %s\n", Printable(message).c_str());
    return status;
  }

  // A whole page of help would scroll the mistake out of sight, so a command gives only its
  // example.
  int ReportUsage(const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app_.get_subcommands();
    if (chosen.empty()) {
      const std::vector<std::string> words = app_.remaining();
      if (!words.empty()) Report(StrCat("'", words[0], "' is not a command"), kBadUsage);
      std::fputs(app_.help().c_str(), stderr);
    } else {
      Report(error.what(), kBadUsage);
      std::fprintf(stderr, "%s\nFor the options: scull %s --help\n",
                   chosen[0]->get_footer().c_str(), chosen[0]->get_name().c_str());
    }
    return kBadUsage;
  }

  CLI::App& Add(const char* name, const char* help, const char* example,
                std::function<void()> job) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.footer(std::string("Example:\n  ") + example);
    AddRepeated(command, "--plugin", plugins_, "LIB", "Load a shared library of ops");
    command.callback([this, job = std::move(job)] {
      for (const std::string& plugin : plugins_) LoadPlugin(plugin);
      job();
    });
    return command;
  }

  void AddModelFiles(CLI::App& command) {
    command
        .add_option("MODEL", run_.model,
                    "A folder, a program file, a path prefix, or a tar or zip file")
        ->required();
    command
        .add_option("--params", run_.options.params,
                    "The weights file, if it is not beside the program")
        ->type_name("FILE");
  }

  void AddModelOptions(CLI::App& command) {
    AddModelFiles(command);
    const auto set_place = [this](const std::string& text) { run_.options.place = PlaceIn(text); };
    command.add_option_function<std::string>("--device", set_place, "Where to run (cpu)")
        ->type_name("cpu|cuda[:N]");
  }

  void AddPictureOptions(CLI::App& command) {
    PictureArguments& picture = run_.picture;
    const auto add = [&](const char* flag, auto& value, const char* value_name, const char* help) {
      return command.add_option(flag, value, help)->type_name(value_name)->group("For pictures");
    };
    add("--size", picture.size, "HEIGHT,WIDTH", "Resize to this");
    add("--pixel-scale", picture.pixel_scale, "FACTOR", "Multiplies pixels of 0 to 255 (1/255)");
    add("--mean", picture.mean, "A,B,C", "Then subtracted from each channel");
    add("--std", picture.deviation, "A,B,C", "Then divides each channel");
    add("--channel-order", picture.channel_order, "rgb|bgr|gray", "The order that the model takes")
        ->transform(CLI::IsMember({"rgb", "bgr", "gray"}, CLI::ignore_case).description(""));
  }

  bool is_half() const { return run_.settings.precision == DataType::kFloat16; }

  void AddRunOptions(CLI::App& command) {
    PredictorOptions& options = run_.options;
    AddModelOptions(command);
    AddRepeated(command, "-i,--input", run_.inputs, "[NAME=]FILE",
                "A .npy or .npz file, or a picture; NAME= may be left out if there is only one");
    AddPictureOptions(command);
    AddRepeated(command, "--lod", run_.lods, "[NAME=]0,4,9",
                "An input's sequence offsets; repeat for more levels");
    command.add_option("--threads", options.threads, "CPU threads (one for each core)")
        ->check(CLI::Range(0, 1024).description(""));
    command.add_flag_callback(
        "--no-optimize", [&] { options.optimize = false; },
        "Run the program as written, on the plain kernels");
    const auto set_seed = [this](const std::string& text) { run_.seed = SeedIn(text); };
    command.add_option_function<std::string>("--seed", set_seed, "Make random ops repeatable")
        ->type_name("N");
    command.add_flag("--allow-tf32", options.allow_tf32, "Let a GPU trade precision for speed");
    command.add_flag_callback(
        "--half", [this] { run_.settings.precision = DataType::kFloat16; },
        "Let a GPU hold convolutions, products and what lies between them in float16");
    command.add_flag("--map-weights", options.map_weights,
                     "Map a safetensors file instead of copying it");
    AddRepeated(command, "--allow-read", options.allow_read, "DIR",
                "Let the program's file ops read beneath DIR");
    AddRepeated(command, "--allow-write", options.allow_write, "DIR",
                "Let the program's file ops write beneath DIR");
  }

  CLI::App app_{"Runs PaddlePaddle models.", "scull"};
  RunArguments run_;
  BenchArguments bench_;
  ConvertArguments convert_;
  std::vector<std::string> plugins_;
  std::string op_name_;
  std::string drawing_;
  std::optional<double> tolerance_;
  bool optimized_ = false;
  bool json_ = false;
  bool markdown_ = false;
};

}  // namespace
}  // namespace scull::cli

int main(int argc, char** argv) {
  scull::cli::SetUpStandardStreams();
  return scull::cli::CommandLine().Main(scull::cli::CommandWords(argc, argv));
}
