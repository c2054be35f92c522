// A load_combine of your own: it reads Paddle's tensor records from a scrambled file.
//
//   example_file_op examples/digits sealed.bin

#include <scull/scull.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

using namespace scull;

// Stands for a real cipher, and like a stream cipher undoes itself. It keeps nothing secret.
static std::string Scramble(std::string bytes) {
  for (char& byte : bytes) byte ^= 0x5A;
  return bytes;
}

template <typename T, typename Context>
void LoadSealed(const Context& ctx, const ExecutionContext& op, OutputList out) {
  const auto file = OpenFileStream(op.Attr<std::string>("file_path"), op.file_permissions());
  std::istringstream records(Scramble({std::istreambuf_iterator<char>(*file), {}}));
  for (DenseTensor& tensor : out) DeserializeFromStream(records, &tensor, ctx);
}

template <typename T, typename Context>
void SaveSealed(const Context&, InputList x, const ExecutionContext& op) {
  std::ostringstream records;
  for (const DenseTensor& tensor : x) SerializeToStream(records, tensor);
  WriteFileStream(op.Attr<std::string>("file_path"), op.file_permissions(),
                  [&](std::ostream& file) { file << Scramble(records.str()); });
}

// clang-format off
SCULL_OP(load_sealed, "load_combine, for a scrambled file.")
    .Attr<std::string>("file_path")
    .Output("Out").List();

SCULL_OP(save_sealed, "save_combine, to a scrambled file.")
    .Input("X").List()
    .Attr<std::string>("file_path");
// clang-format on

SCULL_REGISTER_KERNEL(load_sealed, CPU, ALL_LAYOUT, LoadSealed, AnyType);
SCULL_REGISTER_KERNEL(save_sealed, CPU, ALL_LAYOUT, SaveSealed, AnyType);

int main(int argc, char** argv) try {
  const std::string folder = argc > 1 ? argv[1] : "examples/digits";
  const AttributeMap file = {{"file_path", argc > 2 ? argv[2] : "sealed.bin"}};
  Model model = LoadModel(folder + "/model");

  // The publisher seals the weights.
  Scope plain;
  std::vector<std::string> names;
  for (const auto& [name, weight] : std::exchange(model.weights, {})) {
    *plain.Var(name)->GetMutable<DenseTensor>() = weight;
    names.push_back(name);
  }
  OpRegistry::CreateOp("save_sealed", {{"X", names}}, {}, file)->Run(plain, CPUPlace());

  // The application reads them, and gives them to a predictor with the program.
  Scope opened;
  const auto load = OpRegistry::CreateOp("load_sealed", {}, {{"Out", names}}, file);
  load->Run(opened, CPUPlace());
  for (const auto& name : names) model.weights[name] = opened.FindVar(name)->Get<DenseTensor>();
  Predictor predictor(std::move(model));
  predictor.Input(0) = ReadNpy(folder + "/images.npy");
  const std::vector<float> scores = ToVector<float>(predictor.Run()[0]);
  std::printf("read:");
  for (auto row = scores.begin(); row != scores.end(); row += 10) {
    std::printf(" %td", std::max_element(row, row + 10) - row);
  }

  // In a model that was read from a file, the op would get only what the host has granted.
  load->file_permissions() = FilePermissions::None();
  try {
    load->Run(opened, CPUPlace());
  } catch (const Error& error) {
    std::printf("\nrefused: %s\n", error.what());
  }
} catch (const Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
