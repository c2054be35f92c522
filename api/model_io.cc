#include "api/model_io.h"

#include <atomic>
#include <climits>

#include "api/stored_weights.h"
#include "framework/formats/binary_program.h"
#include "framework/formats/file_kind.h"
#include "framework/formats/nb.h"
#include "ops/import/lite.h"
#include "ops/import/packed_weights.h"
#include "ops/import/pir.h"

namespace scull {
namespace {

using WeightsLoader = std::function<NamedTensors(const Place&)>;
// Where the weights are, for a program that does not hold them.
using WeightsFinder = std::function<WeightsLoader(StoredWeights)>;

constexpr const char* kNbFormat = "Paddle-Lite .nb";

NamedTensors MovedTo(NamedTensors weights, const Place& place) {
  for (auto& [name, weight] : weights) {
    if (weight.place() != place) weight = CopyTo(weight, place);
  }
  return weights;
}

// An .nb model holds its own weights. `read` gives its bytes, which are not kept.
ModelSource OpenNb(const std::function<std::string()>& read) {
  return {ParseNb(read()).program, kNbFormat,
          [read](const Place& place) { return MovedTo(ParseNb(read()).weights, place); }};
}

// Every program format has a case here. One that holds its own weights also sets `load_weights`;
// for the others, the persistable variables are read from the weights files.
ModelSource ParseProgram(FileKind kind, const ByteSource& source,
                         const std::function<std::string()>& read, const OpenOptions& options) {
  if (kind == FileKind::kJson) return {ImportPir(read()), "PIR JSON"};
  if (kind == FileKind::kNaiveBuffer) return OpenNb(read);
  if (kind == FileKind::kText) {
    return {ParseProgramDesc(read(), options.debug_attrs), "Paddle protobuf text"};
  }
  return {ParseBinaryProgramDesc(source, options.debug_attrs), "Paddle protobuf"};
}

// Undoes what quantisers and Paddle-Lite's converter did to the ops and the weights.
void Unpack(ModelSource& model) {
  const PackedWeights packed(model.program);
  if (model.format == kNbFormat || IsLiteProgram(model.program)) LowerLiteOps(model.program);
  if (packed.empty()) return;
  model.load_weights = [packed, load = std::move(model.load_weights)](const Place& place) {
    NamedTensors weights = load(CPUPlace());
    packed.Unpack(weights);
    return MovedTo(std::move(weights), place);
  };
}

// `read` gives all that belongs to `source`, now or later.
ModelSource ReadProgram(const ByteSource& source, const std::function<std::string()>& read,
                        const WeightsFinder& find_weights, const OpenOptions& options) {
  const FileKind kind = EnforceRole(source, FileRole::kProgram);
  try {
    SCULL_ENFORCE(source.size() < INT_MAX, "a program cannot be larger than 2 GiB");
    ModelSource model = ParseProgram(kind, source, read, options);
    if (!model.load_weights) model.load_weights = find_weights({model.program, options});
    Unpack(model);
    model.program.origin = Origin::kFile;
    model.program.file_permissions = FilePermissions::None();
    return model;
  } catch (...) {
    RethrowWithContext(StrCat("cannot read ", source.name(), ": "));
  }
}

}  // namespace

ModelSource OpenModel(const std::string& model, const OpenOptions& options) {
  const ModelFiles files = FindModelFiles(model, options.params);
  const ByteSource program = ByteSource::File(files.program);
  const bool is_split_nb = IsNbWithoutWeights(program.ReadPrefix(16));
  const auto read = [files, is_split_nb, first_stamp = std::make_shared<std::atomic<uint64_t>>()] {
    uint64_t stamp = 0;
    const auto read_file = [&](const std::string& path) {
      const ByteSource file = ByteSource::File(path);
      stamp += file.stamp();
      return file.ReadAll();
    };
    std::string bytes = read_file(files.program);
    if (is_split_nb) {
      bytes = JoinNb(
          bytes, read_file(files.combined.empty() ? files.folder + "/param.nb" : files.combined));
    }
    // An .nb model is read again for its weights, which must not be another model's.
    if (uint64_t first = 0; !first_stamp->compare_exchange_strong(first, stamp) && first != stamp) {
      Fail(StatusCode::kFailedPrecondition, "the weights of '", files.program,
           "' have changed since the model was loaded. Open it again");
    }
    return bytes;
  };
  const auto in_files = [&](const StoredWeights& stored) {
    return [stored, files](const Place& place) { return stored.Load(files, place); };
  };
  ModelSource source = ReadProgram(program, read, in_files, options);
  source.program.file_permissions = FilePermissions::ReadBeneath(files.folder);
  SCULL_ENFORCE(source.format != kNbFormat || options.params.empty() || is_split_nb, "'",
                files.program, "' holds its own weights, so '", options.params,
                "' would not be used");
  return source;
}

ModelSource OpenModelInMemory(std::string_view program, const DenseTensor& weights,
                              const OpenOptions& options) {
  const auto bytes = std::make_shared<const std::string>(
      IsNbWithoutWeights(program) && weights.initialized() && weights.numel() > 0
          ? JoinNb(program, ByteSource::Memory(weights).ReadAll())
          : std::string(program));
  const auto in_memory = [&](const StoredWeights& stored) {
    return [stored, weights](const Place& place) { return stored.Load(weights, place); };
  };
  return ReadProgram(ByteSource::Memory(program), [bytes] { return *bytes; }, in_memory, options);
}

}  // namespace scull
