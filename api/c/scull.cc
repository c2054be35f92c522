#include "api/c/scull.h"

#include "api/extension/declarations.h"
#include "api/plugin.h"
#include "api/predictor.h"

struct scull_predictor {
  scull::Predictor predictor;
};

namespace scull {
namespace {

// A fixed size, so that noting an error cannot fail in turn.
thread_local std::array<char, 4096> last_error;

int Note(StatusCode code, std::string_view message) {
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return static_cast<int>(code);
}

template <typename Body>
int Guarded(const Body& body) noexcept {
  try {
    body();
    return SCULL_OK;
  } catch (const Error& error) {
    return Note(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return Note(StatusCode::kResourceExhausted, "out of memory");
  } catch (const std::exception& error) {
    return Note(StatusCode::kInternal, error.what());
  } catch (...) {
    return Note(StatusCode::kInternal, "an exception of unknown type was thrown");
  }
}

template <typename T>
T* Required(T* pointer, const char* name) {
  SCULL_ENFORCE(pointer != nullptr, "'", name, "' is NULL");
  return pointer;
}

template <typename T>
std::span<const T> Span(const void* first, size_t count, const char* name) {
  return {static_cast<const T*>(count == 0 ? first : Required(first, name)), count};
}

PredictorOptions Options(const scull_options* given) {
  if (!given) return {};
  SCULL_ENFORCE_GE(given->size, offsetof(scull_options, precision), "'size' of the options");
  PredictorOptions options{.place = Place::Parse(given->device ? given->device : "cpu"),
                           .threads = given->threads};
  const auto set = []<typename T>(T& limit, int64_t value, const char* name) {
    SCULL_ENFORCE(value >= 0 && std::in_range<T>(value), "'", name, "' cannot be ", value);
    if (value > 0) limit = static_cast<T>(value);
  };
  set(options.limits.max_block_depth, given->max_block_depth, "max_block_depth");
  set(options.limits.max_loop_passes, given->max_loop_passes, "max_loop_passes");
  set(options.limits.max_activation_bytes, given->max_activation_bytes, "max_activation_bytes");
  set(options.limits.max_rank, given->max_rank, "max_rank");
  return options;
}

// Programs that were built before there was a precision give a smaller size.
Predictor::DeviceSettings Settings(const scull_options* given) {
  if (!given || given->size < sizeof(scull_options) || given->precision == 0) return {};
  SCULL_ENFORCE(given->precision == SCULL_FLOAT16 || given->precision == SCULL_FLOAT32,
                "'precision' cannot be ", given->precision);
  return {.precision = static_cast<DataType>(given->precision)};
}

template <typename Maker>
int Create(scull_predictor** result, const Maker& make) {
  return Guarded([&] {
    *Required(result, "result") = nullptr;
    *result = new scull_predictor{make()};
  });
}

const char* NameAt(const std::vector<TensorInfo>& infos, int index) {
  return index >= 0 && index < std::ssize(infos) ? infos[index].name.c_str() : nullptr;
}

}  // namespace
}  // namespace scull

using scull::DenseTensor;
using scull::Guarded;
using scull::Predictor;
using scull::Required;
using scull::Span;

SCULL_API const char* scull_version() { return SCULL_VERSION; }
SCULL_API const char* scull_last_error() { return scull::last_error.data(); }

SCULL_API int scull_add_plugin(scull_plugin_entry entry) {
  return Guarded([&] { scull::plugins::AddPlugin(entry); });
}

SCULL_API int scull_load_plugin(const char* path) {
  return Guarded([&] { scull::LoadPlugin(Required(path, "path")); });
}

SCULL_API int scull_predictor_open(const char* model, const char* device, int threads,
                                   scull_predictor** result) {
  const scull_options options{sizeof options, device, threads};
  return scull_predictor_open_with(model, &options, result);
}

SCULL_API int scull_predictor_open_with(const char* model, const scull_options* options,
                                        scull_predictor** result) {
  return scull::Create(result, [&] {
    return Predictor(Required(model, "model"), scull::Options(options), scull::Settings(options));
  });
}

SCULL_API int scull_predictor_from_memory(const void* program, size_t program_bytes,
                                          const void* weights, size_t weight_bytes,
                                          const char* device, int threads,
                                          scull_predictor** result) {
  const scull_options options{sizeof options, device, threads};
  return scull_predictor_from_memory_with(program, program_bytes, weights, weight_bytes, &options,
                                          result);
}

SCULL_API int scull_predictor_from_memory_with(const void* program, size_t program_bytes,
                                               const void* weights, size_t weight_bytes,
                                               const scull_options* options,
                                               scull_predictor** result) {
  // Nothing in this interface asks for a weight, so no copy is needed.
  return scull::Create(result, [&] {
    return Predictor::FromBytes(
        {Span<char>(program, program_bytes, "program").data(), program_bytes},
        {Span<char>(weights, weight_bytes, "weights").data(), weight_bytes}, false,
        scull::Options(options), scull::Settings(options));
  });
}

SCULL_API int scull_predictor_clone(const scull_predictor* predictor, scull_predictor** result) {
  return scull::Create(result, [&] { return Required(predictor, "predictor")->predictor.Clone(); });
}

SCULL_API void scull_predictor_free(scull_predictor* predictor) { delete predictor; }

SCULL_API int scull_predictor_input_count(const scull_predictor* predictor) {
  return predictor ? static_cast<int>(predictor->predictor.inputs().size()) : 0;
}

SCULL_API int scull_predictor_output_count(const scull_predictor* predictor) {
  return predictor ? static_cast<int>(predictor->predictor.outputs().size()) : 0;
}

SCULL_API const char* scull_predictor_input_name(const scull_predictor* predictor, int index) {
  return predictor ? scull::NameAt(predictor->predictor.inputs(), index) : nullptr;
}

SCULL_API const char* scull_predictor_output_name(const scull_predictor* predictor, int index) {
  return predictor ? scull::NameAt(predictor->predictor.outputs(), index) : nullptr;
}

SCULL_API int scull_predictor_set_input(scull_predictor* predictor, const char* name,
                                        const scull_tensor* tensor) {
  return Guarded([&] {
    Required(predictor, "predictor")->predictor.Input(Required(name, "name"));
    SCULL_ENFORCE_GE(Required(tensor, "tensor")->rank, 0, "rank of input '", name, "'");
    const DenseTensor described(scull::DataTypeFromNumber(tensor->dtype),
                                scull::DDim(Span<int64_t>(tensor->dims, tensor->rank, "dims")));
    SCULL_ENFORCE_EQ(tensor->bytes, described.bytes(), "bytes of input '", name, "' as ",
                     described);
    // Asked for again after the copy, in case another thread has begun a run meanwhile.
    predictor->predictor.Input(name) =
        MakeTensor(described.dtype(), described.dims(),
                   Span<char>(tensor->data, tensor->bytes, "data").data(), described.numel());
  });
}

SCULL_API int scull_predictor_add_input_lod(scull_predictor* predictor, const char* name,
                                            const size_t* offsets, size_t count) {
  return Guarded([&] {
    DenseTensor& input = Required(predictor, "predictor")->predictor.Input(Required(name, "name"));
    const auto level = Span<size_t>(offsets, count, "offsets");
    scull::LoD lod = input.lod();
    lod.emplace_back(level.begin(), level.end());
    input.set_lod(std::move(lod));
  });
}

SCULL_API int scull_predictor_run(scull_predictor* predictor) {
  return Guarded([&] { Required(predictor, "predictor")->predictor.Run(); });
}

SCULL_API void scull_predictor_cancel(scull_predictor* predictor) {
  if (predictor) predictor->predictor.Cancel();
}

SCULL_API int scull_predictor_set_time_limit(scull_predictor* predictor, double seconds) {
  return Guarded([&] {
    Required(predictor, "predictor")
        ->predictor.SetTimeLimit(std::chrono::duration<double>(seconds));
  });
}

SCULL_API int scull_predictor_set_seed(scull_predictor* predictor, uint64_t seed) {
  return Guarded([&] { Required(predictor, "predictor")->predictor.SetSeed(seed); });
}

SCULL_API int scull_predictor_shrink_memory(scull_predictor* predictor) {
  return Guarded([&] { Required(predictor, "predictor")->predictor.ShrinkMemory(); });
}

SCULL_API int scull_predictor_trim_memory(scull_predictor* predictor) {
  return Guarded([&] { Required(predictor, "predictor")->predictor.TrimMemory(); });
}

SCULL_API int scull_predictor_output(const scull_predictor* predictor, int index,
                                     scull_tensor* result) {
  return Guarded([&] {
    const DenseTensor& output = Required(predictor, "predictor")->predictor.Output(index);
    *Required(result, "result") = {static_cast<int32_t>(output.dtype()), output.rank(),
                                   output.dims().data(), output.raw_data(), output.bytes()};
  });
}

SCULL_API int scull_predictor_output_lod(const scull_predictor* predictor, int index, int level,
                                         const size_t** offsets, size_t* count) {
  return Guarded([&] {
    const scull::LoD& lod = Required(predictor, "predictor")->predictor.Output(index).lod();
    const bool exists = level >= 0 && level < std::ssize(lod);
    *Required(offsets, "offsets") = exists ? lod[level].data() : nullptr;
    *Required(count, "count") = exists ? lod[level].size() : 0;
  });
}
