// The plug-in table, used as a C programmer would use it.

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "api/c/plugin.h"
#include "api/c/scull.h"
#include "tests/extension/extension_testing.h"

namespace scull::testing {
namespace {

using Api = const scull_plugin_api*;

// A member's place in the table, counted in pointers. Later releases only add lines here.
#define PINNED(member, place) \
  static_assert(offsetof(scull_plugin_api, member) == (place) * sizeof(void*))
PINNED(size, 0);
PINNED(add_op, 1);
PINNED(add_input, 2);
PINNED(add_output, 3);
PINNED(add_attr, 4);
PINNED(set_dtype_rule, 5);
PINNED(set_shape_rule, 6);
PINNED(declare_rank, 7);
PINNED(declare_in_place, 8);
PINNED(add_kernel, 9);
PINNED(refuse, 10);
PINNED(fail, 11);
PINNED(error, 12);
PINNED(attr, 13);
PINNED(input_count, 14);
PINNED(output_count, 15);
PINNED(input, 16);
PINNED(set_output_dtype, 17);
PINNED(set_output_shape, 18);
PINNED(allocate_output, 19);
PINNED(set_output, 20);
PINNED(state, 21);
PINNED(input_is_constant, 22);
PINNED(allocate, 23);
PINNED(copy, 24);
PINNED(view, 25);
PINNED(call_op, 26);
PINNED(parallel_for, 27);
PINNED(thread_count, 28);
PINNED(stream, 29);
PINNED(retain, 30);
PINNED(release, 31);
static_assert(sizeof(scull_plugin_api) == 32 * sizeof(void*), "pin the new member above");

// On 64-bit machines. Plug-ins make arrays of the last two, which therefore cannot even grow.
static_assert(offsetof(scull_op_tensor, data) == 0 && offsetof(scull_op_tensor, dims) == 8 &&
              offsetof(scull_op_tensor, count) == 16 && offsetof(scull_op_tensor, rank) == 24 &&
              offsetof(scull_op_tensor, dtype) == 28 && offsetof(scull_op_tensor, place) == 32 &&
              offsetof(scull_op_tensor, device) == 40);
static_assert(offsetof(scull_op_attr, name) == 0 && offsetof(scull_op_attr, type) == 8 &&
              offsetof(scull_op_attr, count) == 16 && offsetof(scull_op_attr, ints) == 24 &&
              offsetof(scull_op_attr, reals) == 32 && offsetof(scull_op_attr, strings) == 40 &&
              offsetof(scull_op_attr, lengths) == 48 && sizeof(scull_op_attr) == 56);
static_assert(offsetof(scull_op_argument, tensor) == 8 && sizeof(scull_op_argument) == 16);

// Plug-ins hold these numbers.
constexpr bool AreInOrder(int first, std::initializer_list<int> numbers) {
  return std::ranges::all_of(numbers, [&](int number) { return number == first++; });
}
constexpr bool AreTheLowBits(std::initializer_list<int> flags) {
  return std::ranges::all_of(flags, [bit = 0](int flag) mutable { return flag == 1 << bit++; });
}
static_assert(AreInOrder(-1, {SCULL_DTYPE_ANY, SCULL_DTYPE_BOOL, SCULL_DTYPE_INT16,
                              SCULL_DTYPE_INT32, SCULL_DTYPE_INT64, SCULL_DTYPE_FLOAT16,
                              SCULL_DTYPE_FLOAT32, SCULL_DTYPE_FLOAT64}));
static_assert(AreInOrder(20, {SCULL_DTYPE_UINT8, SCULL_DTYPE_INT8, SCULL_DTYPE_BFLOAT16,
                              SCULL_DTYPE_COMPLEX64, SCULL_DTYPE_COMPLEX128}));
static_assert(AreInOrder(0, {SCULL_ATTR_INT, SCULL_ATTR_FLOAT, SCULL_ATTR_STRING, SCULL_ATTR_INTS,
                             SCULL_ATTR_FLOATS, SCULL_ATTR_STRINGS, SCULL_ATTR_BOOL,
                             SCULL_ATTR_BOOLS}));
static_assert(SCULL_ATTR_LONG == 9 && SCULL_ATTR_LONGS == 11 && SCULL_ATTR_DOUBLES == 12 &&
              SCULL_ATTR_DOUBLE == 15);
static_assert(AreTheLowBits({SCULL_TRAIT_PURE, SCULL_TRAIT_ELEMENTWISE, SCULL_TRAIT_LAYOUT_AGNOSTIC,
                             SCULL_TRAIT_COMMUTATIVE, SCULL_TRAIT_STEPWISE, SCULL_TRAIT_INEXACT,
                             SCULL_TRAIT_PADDLES_OWN}));
static_assert(AreTheLowBits({SCULL_SLOT_OPTIONAL, SCULL_SLOT_LIST, SCULL_INPUT_WRITTEN,
                             SCULL_INPUT_ON_CPU, SCULL_ATTR_REQUIRED, SCULL_ATTR_IS_AXIS,
                             SCULL_ATTR_IS_LAYOUT}));

// Registers an op from X to Out, of the dtype and shape of X, and returns its type.
std::string Unary(scull_callback compute, uint32_t traits = 0, void (*destroy)(void*) = nullptr) {
  static int count = 0;
  static std::tuple<std::string, scull_callback, uint32_t, void (*)(void*)> wanted;
  wanted = {StrCat("unary", count++), compute, traits, destroy};
  REQUIRE(scull_add_plugin([](Api api, scull_plugin* plugin) {
            const auto& [type, kernel, flags, destructor] = wanted;
            api->add_op(plugin, type.c_str(), nullptr, flags, nullptr, 0);
            api->add_input(plugin, "X", 0);
            api->add_output(plugin, "Out", 0);
            api->declare_rank(plugin, "X", 0);
            const auto same_dtype = [](Api table, scull_call* call, void*) {
              return table->set_output_dtype(call, 0, table->input(call, 0, 0)->dtype);
            };
            api->set_dtype_rule(plugin, same_dtype, nullptr);
            const auto same_shape = [](Api table, scull_call* call, void*) {
              const scull_op_tensor* x = table->input(call, 0, 0);
              return table->set_output_shape(call, 0, 0, x->rank, x->dims);
            };
            api->set_shape_rule(plugin, same_shape, nullptr);
            api->add_kernel(plugin, type.c_str(), "cpu", SCULL_DTYPE_ANY, kernel, nullptr,
                            destructor, nullptr);
            return 0;
          }) == 0);
  return std::get<0>(wanted);
}

int Identity(Api api, scull_call* call, void*) {
  return api->set_output(call, 0, 0, api->input(call, 0, 0));
}

TEST_CASE("a plug-in that was built against the first header runs") {
  LoadPlugin(FIRST_PLUGIN);
  LoadPlugin(FIRST_PLUGIN);
  ProgramBuilder builder;
  const Value x = builder.Input("x", DataType::kFloat32, {-1, 2});
  const Value tally = builder.Parameter("tally", Vector({5, 5}));
  auto results = builder.OpWithOutputs("row_sums", {{"X", x}, {"Tally", tally}}, {{"factor", 0.5}});
  CHECK(results["Sums"][0].desc().dims == std::vector<int64_t>{-1});
  CHECK(results["Runs"][0].desc().dtype == DataType::kInt64);
  for (const char* slot : {"Sums", "Runs", "TallyOut"}) builder.Output(results[slot].at(0));
  CHECK_THROWS_WITH(builder.Op("row_sums", {{"X", tally}}), Says("X must be a matrix"));

  Predictor predictor(builder.Build(), {.threads = 2});
  for (const int64_t rows : {3, 40, 0}) {
    const auto& outputs = predictor.Run({{"x", MakeTensor({rows, 2}, Floats(rows * 2, 1))}});
    CHECK(outputs[0].dims() == DDim{rows});
    for (const float sum : ToVector<float>(outputs[0])) CHECK(sum == Approx(std::exp(1)));
    CHECK(ToVector<float>(outputs[2]) == Floats{6, 5});
  }
  CHECK(*predictor.Output(1).data<int64_t>() == 3);
  Predictor clone = predictor.Clone();
  CHECK(*clone.Run({{"x", MakeTensor<float>({1, 2}, {0, 0})}})[1].data<int64_t>() == 1);
}

TEST_CASE("the example in C runs, and its traits keep it in the convolutions' layout") {
  LoadPlugin(LEAKY_PLUGIN);
  CHECK(RunOp("leaky", {-2, 3}, {{"slope", 0.5F}}) == Floats{-1, 3});
  CHECK(RunOp("leaky", {-2, 3}) == Floats{0, 3});
  CHECK_THAT(StepsAround("leaky"), Says("_conv2d leaky _conv2d"));
  const std::string steps = StepsAround(Unary(Identity));
  CHECK_THAT(steps, !Says(" conv2d") && !Says("_conv2d unary"));
}

TEST_CASE("a pure op of constants is folded") {
  static int calls = 0;
  const auto counting = [](Api api, scull_call* call, void*) {
    ++calls;
    return Identity(api, call, nullptr);
  };
  const bool is_pure = GENERATE(false, true);
  ProgramBuilder builder;
  const std::string type = Unary(counting, is_pure ? SCULL_TRAIT_PURE : 0);
  const Value constant = builder.Op(type, {{"X", builder.Parameter("w", Vector({2}))}});
  builder.Output(builder.Input("x", DataType::kFloat32, {1}) + constant);
  Predictor predictor(builder.Build());
  calls = 0;
  CHECK(ToVector<float>(predictor.Run({{"x", Vector({1})}})[0]) == Floats{3});
  CHECK(calls == (is_pure ? 0 : 1));
}

TEST_CASE("a node may keep a tensor from run to run, and its state is destroyed") {
  static Api table = nullptr;
  const auto first_input = [](Api api, scull_call* call, void*) {
    void*& kept = *(table = api)->state(call);
    if (!kept)
      kept = const_cast<scull_op_tensor*>(api->copy(call, nullptr, api->input(call, 0, 0)));
    return api->set_output(call, 0, 0, static_cast<const scull_op_tensor*>(kept));
  };
  const auto destroy = [](void* kept) {
    std::exchange(table, nullptr)->release(static_cast<const scull_op_tensor*>(kept));
  };
  {
    Predictor predictor(OneOp(Unary(first_input, 0, destroy)));
    for (const float value : {1, 2, 3}) {
      DenseTensor output = predictor.Run({{"x", Vector({value})}})[0];
      CHECK(std::exchange(*output.data<float>(), -1) == 1);
    }
  }
  CHECK(table == nullptr);
}

TEST_CASE("an output may be allocated again, and the first stays lent") {
  const auto first_element = [](Api api, scull_call* call, void*) {
    const int64_t sizes[] = {4, 1};
    const scull_op_tensor* bound = api->allocate_output(call, 0, 0, SCULL_DTYPE_FLOAT32, 1, sizes);
    *static_cast<float*>(bound->data) = 7;
    void* exact = api->allocate_output(call, 0, 0, SCULL_DTYPE_FLOAT32, 1, sizes + 1)->data;
    *static_cast<float*>(exact) =
        *static_cast<float*>(bound->data) * static_cast<float>(bound->count);
    return 0;
  };
  Predictor predictor(OneOp(Unary(first_element)));
  CHECK(ToVector<float>(predictor.Run({{"x", Vector({1})}})[0]) == Floats{28});
}

TEST_CASE("a kernel's mistake is one error that names the op") {
  static constexpr int64_t kDims[] = {1, 1};
  const auto check = [](const char* cause, scull_callback kernel) {
    const std::string type = Unary(kernel);
    Predictor predictor(OneOp(type));
    for (int run = 0; run < 2; ++run) {
      CHECK_THROWS_WITH(predictor.Run({{"x", Vector({1})}}), Says("op " + type) && Says(cause));
    }
  };
  check("my words", [](Api api, scull_call* call, void*) { return api->fail(call, "my words"); });
  check("returned status 7", [](Api, scull_call*, void*) { return 7; });
  check("thrown", [](Api, scull_call*, void*) -> int { throw std::logic_error("thrown"); });
  check("no tensor for output 'Out'", [](Api, scull_call*, void*) { return 0; });
  check("declared to be float32", [](Api api, scull_call* call, void*) {
    api->allocate_output(call, 0, 0, SCULL_DTYPE_INT32, 1, kDims);
    return 0;
  });
  check("declared to have rank 1", [](Api api, scull_call* call, void*) -> int {
    return !api->allocate_output(call, 0, 0, SCULL_DTYPE_FLOAT32, 2, kDims);
  });
  check("no tensor 0 in output slot 1", [](Api api, scull_call* call, void*) {
    return api->set_output(call, 1, 0, api->input(call, 0, 0));
  });
  check("NULL",
        [](Api api, scull_call* call, void*) { return api->set_output(call, 0, 0, nullptr); });
  check("cannot have a tensor on cuda", [](Api api, scull_call* call, void*) -> int {
    return !api->copy(call, "cuda", api->input(call, 0, 0));
  });
  check("does not fit", [](Api api, scull_call* call, void*) -> int {
    return !api->view(call, api->input(call, 0, 0), 1, 1, kDims);
  });
  static constexpr int64_t kUnknown[] = {-1, -1};
  static constexpr int64_t kHuge[] = {int64_t{1} << 40, int64_t{1} << 40};
  check("[-1, -1]", [](Api api, scull_call* call, void*) -> int {
    return !api->allocate(call, nullptr, SCULL_DTYPE_FLOAT32, 2, kUnknown);
  });
  check("[-1]", [](Api api, scull_call* call, void*) -> int {
    return !api->view(call, api->input(call, 0, 0), 0, 1, kUnknown);
  });
  check("does not fit", [](Api api, scull_call* call, void*) -> int {
    return !api->view(call, api->input(call, 0, 0), -1, 1, kDims);
  });
  check("1099511627776", [](Api api, scull_call* call, void*) -> int {
    return !api->allocate(call, nullptr, SCULL_DTYPE_FLOAT32, 2, kHuge);
  });
  check("type", [](Api api, scull_call* call, void*) -> int {
    return !api->allocate(call, nullptr, SCULL_DTYPE_ANY, 1, kDims);
  });
  check("99", [](Api api, scull_call* call, void*) -> int {
    return !api->allocate(call, nullptr, 99, 1, kDims);
  });
  check("cannot be used in the kernel", [](Api api, scull_call* call, void*) {
    return api->set_output_dtype(call, 0, SCULL_DTYPE_BOOL);
  });
  check("op exp: input 'X' is missing", [](Api api, scull_call* call, void*) {
    return api->call_op(call, nullptr, "exp", nullptr, 0, nullptr, 0, nullptr, 0);
  });
  check("in the loop", [](Api api, scull_call* call, void*) {
    std::pair both(api, call);
    const auto body = [](int64_t, int64_t, int32_t, void* data) {
      const auto [table, running] = *static_cast<std::pair<Api, scull_call*>*>(data);
      return table->fail(running, "in the loop");
    };
    return api->parallel_for(call, 100, 1e6, body, &both);
  });
}

TEST_CASE("an op that a kernel calls has the model's file permissions") {
  const std::string type = Unary([](Api api, scull_call* call, void*) {
    const char* path = "examples/celsius.pbtxt";
    const scull_op_attr attr = {"filename", SCULL_ATTR_STRING, 1, nullptr, nullptr, &path};
    scull_op_argument output = {"Out"};
    if (api->call_op(call, nullptr, "read_file", nullptr, 0, &attr, 1, &output, 1) != 0) return 1;
    api->release(output.tensor);
    return Identity(api, call, nullptr);
  });
  Model model = OneOp(type);
  CHECK_NOTHROW(Predictor(model).Run({{"x", Vector({1})}}));
  model.program.file_permissions = FilePermissions::None();
  try {
    Predictor(model).Run({{"x", Vector({1})}});
    FAIL("it was allowed");
  } catch (const Error& error) {
    CHECK(error.code() == StatusCode::kPermissionDenied);
  }
}

TEST_CASE("a mistake in a declaration is reported, and again when the op is used") {
  static std::string type;
  static void (*mistake)(Api, scull_plugin*) = nullptr;
  const auto check = [](const char* cause, decltype(mistake) make_mistake) {
    type += "x";
    mistake = make_mistake;
    CHECK(scull_add_plugin([](Api api, scull_plugin* plugin) {
            api->add_op(plugin, type.c_str(), "", SCULL_TRAIT_PURE, "mine.c", 3);
            api->add_input(plugin, "X", 0);
            api->add_output(plugin, "Out", 0);
            mistake(api, plugin);
            return 0;
          }) != 0);
    CHECK_THAT(scull_last_error(), Says(cause) && Says("mine.c:3"));
    CHECK_THROWS_WITH(RunOp(type, {1}), Says(cause));
  };
  check("declared twice", [](Api api, scull_plugin* plugin) { api->add_input(plugin, "X", 0); });
  check("newer Scull", [](Api api, scull_plugin* plugin) { api->add_input(plugin, "Y", 1 << 20); });
  check("pure op cannot write",
        [](Api api, scull_plugin* plugin) { api->add_input(plugin, "Y", SCULL_INPUT_WRITTEN); });
  check("no input 'Y'", [](Api api, scull_plugin* plugin) { api->declare_rank(plugin, "Y", 0); });
  check("not declared as written",
        [](Api api, scull_plugin* plugin) { api->declare_in_place(plugin, "X"); });
  check("no licence", [](Api api, scull_plugin* plugin) { api->refuse(plugin, "no licence"); });
  check("not declared through the plug-in table", [](Api api, scull_plugin* plugin) {
    api->add_kernel(plugin, "relu", "cpu", SCULL_DTYPE_INT8, Identity, nullptr, nullptr, nullptr);
  });
}

}  // namespace
}  // namespace scull::testing
