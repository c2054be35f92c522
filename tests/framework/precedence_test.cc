// A user's op takes the place of a built-in one that the first release lacked.

#include "api/scull.h"
#include "framework/registry/op_table.h"
#include "ops/import/pir_spellings.h"
#include "ops/import/users_ops.h"
#include "tests/testing.h"

using namespace scull;

namespace {

void KeepShape(InferShapeContext& c) { c.SetOutputDim("Out", c.GetInputDim("X")); }

template <int kAmount, typename T = float>
void Add(const CPUContext& ctx, const DenseTensor& x, DenseTensor* out) {
  T* result = ctx.Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) result[i] = x.data<T>()[i] + kAmount;
}

SourceLocation InLibrary() { return KernelsOf("relu").front().at; }

template <int kAmount, typename T = float>
void AddKernel(const char* type, SourceLocation at, std::string_view place = "cpu") {
  detail::RegisterFunction(type, detail::ForType<T>({.place_kind = place, .at = at}),
                           Add<kAmount, T>);
}

void Declare(const char* type, bool is_built_in, const char* older = nullptr,
             const char* pir_name = nullptr) {
  OpBuilder op(type, "", true, SCULL_HERE);
  op.Input("X").Output("Out").Shape(KeepShape).Pir({.name = pir_name});
  if (is_built_in) op.BuiltIn().Elementwise();
  if (older) op.Also(older);
  CHECK(static_cast<bool>(op));
}

void DefineOurs(const char* type, const char* older = nullptr, const char* pir_name = nullptr) {
  Declare(type, true, older, pir_name);
  AddKernel<1>(type, InLibrary());
}

void DefineUsers(const char* type, const char* older = nullptr, const char* pir_name = nullptr) {
  Declare(type, false, older, pir_name);
  AddKernel<100>(type, SCULL_HERE);
}

// type(x) + type(w): the second is folded.
Predictor PredictorOf(const std::string& type) {
  ProgramBuilder builder;
  const Value x = builder.Input("x", DataType::kFloat32, {-1});
  const Value w = builder.Parameter("w", MakeTensor<float>({1}, {0}));
  builder.Output(builder.Op(type, {{"X", {x}}}) + builder.Op(type, {{"X", {w}}}));
  return Predictor(builder.Build());
}

float ResultOf(Predictor& predictor, int64_t size = 1) {
  return predictor.Run({{"x", MakeTensor<float>({size}, std::vector<float>(size))}})[0]
      .data<float>()[0];
}

float ResultOf(const std::string& type) {
  Predictor predictor = PredictorOf(type);
  return ResultOf(predictor);
}

std::string TypeOfPirOp(const char* name) {
  return PirSpellings().Translate(name, {{"x"}}, {{"y"}}, {}).type;
}

template <typename T, typename Context>
void UsersReal(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  Add<100>(ctx, x, out);
}

}  // namespace

// This program links the static library, so these run before the library's own.
SCULL_REGISTER_KERNEL(real, CPU, ALL_LAYOUT, UsersReal, float);
SCULL_PURE_OP(real, "").Input("X").Output("Out").Shape(KeepShape);

TEST_CASE("a user's op wins at start-up") {
  CHECK(OpRegistry::Has("built_in_op/real"));
  CHECK(ResultOf("real") == 200);
  CHECK(KernelsOf("real").size() == 1);
}

TEST_CASE("a user's op wins whole, in every order of registration") {
  std::vector<int> order{0, 1, 2, 3, 4};
  do {
    const std::string name = StrCat("order_", order[0], order[1], order[2], order[3]);
    for (const int step : order) {
      if (step < 2) Declare(name.c_str(), step == 0);
      if (step == 2) AddKernel<1>(name.c_str(), InLibrary());
      if (step == 3) AddKernel<1>(name.c_str(), InLibrary(), "cuda");
      if (step == 4) AddKernel<100>(name.c_str(), SCULL_HERE);
    }
    CHECK(ResultOf(name) == 200);
    CHECK_FALSE(HasKernelOn(name, Place("cuda")));
    CHECK_FALSE(GetOpInfo(name).traits.elementwise.is_declared);
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("a predictor keeps the op that it was made with") {
  DefineOurs("later");
  Predictor earlier = PredictorOf("later");
  DefineUsers("later");
  CHECK(ResultOf("later") == 200);
  CHECK(ResultOf(earlier) == 2);
  Predictor clone = earlier.Clone();
  CHECK(ResultOf(clone, 3) == 2);
  earlier.MutableWeight("w").data<float>()[0] = 5;  // which compiles it again
  CHECK(ResultOf(earlier) == 7);
}

TEST_CASE("older names and PIR spellings follow the winner") {
  DefineOurs("renamed", "ours_of_old", "ours_in_pir");
  CHECK(TypeOfPirOp("pd_op.ours_in_pir") == "renamed");
  DefineUsers("renamed", "users_of_old");
  CHECK(ResultOf("users_of_old") == 200);
  CHECK_FALSE(OpRegistry::Has("ours_of_old"));
  CHECK(TypeOfPirOp("pd_op.ours_in_pir") == "pd_op.ours_in_pir");

  DefineOurs("kept", "only_the_old_name");
  DefineUsers("only_the_old_name");
  CHECK(ResultOf("kept") == 2);
  CHECK(ResultOf("only_the_old_name") == 200);

  DefineOurs("a_first", nullptr, "spelled");
  DefineOurs("a_in_place", nullptr, "spelled_");
  DefineUsers("z_last", nullptr, "spelled");
  DefineUsers("z_relu", nullptr, "relu");
  CHECK(TypeOfPirOp("pd_op.spelled") == "z_last");
  CHECK(TypeOfPirOp("pd_op.spelled_") == "z_last");
  CHECK(TypeOfPirOp("pd_op.relu") == "relu");
}

TEST_CASE("a rewrite neither matches a user's op nor gets it in place of ours") {
  DefineOurs("lowered");
  DefineUsers("lowered");
  Model model = PredictorOf("lowered").ToModel();
  std::vector<OpDesc>& ops = model.program.blocks[0].ops;
  WithUsersOpsApart(model.program, [&] {
    CHECK(std::ranges::count(ops, "lowered", &OpDesc::type) == 0);
    CHECK(GetOpInfo("lowered").traits.is_built_in);
    std::ranges::find(ops, "users_op/lowered", &OpDesc::type)->type = "lowered";
  });
  Predictor mixed(std::move(model));
  CHECK(ResultOf(mixed) == 101);
}

TEST_CASE("an error names a user's op as the user does") {
  DefineUsers("misused");
  Model model = PredictorOf("misused").ToModel();
  std::ranges::find(model.program.blocks[0].ops, "misused", &OpDesc::type)->inputs.clear();
  CHECK_THROWS_WITH(Predictor(model), Says("(misused)"));
}

TEST_CASE("a user's kernel wins over one that the first release lacked") {
  AddKernel<100, int8_t>("acosh", SCULL_HERE);
  AddKernel<1, int8_t>("acosh", InLibrary());
  CHECK(FindKernel("acosh", {DataType::kInt8, CPUPlace()})->at.file == std::string(__FILE__));
  AddKernel<100>("asinh", SCULL_HERE);
  CHECK_THROWS_WITH(GetOpInfo("asinh"), Says("two kernels"));
}

TEST_CASE("the first release's names stay reserved, and so does a user's") {
  DefineOurs("contested");
  DefineUsers("contested");
  for (const char* name : {"atanh", "share_data", "contested"}) {
    Declare(name, false);
    CHECK_THROWS_WITH(GetOpInfo(name), Says("registered twice"));
  }
  CHECK_FALSE(OpRegistry::Has("built_in_op/relu"));
}
