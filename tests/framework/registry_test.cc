#include "framework/core/cpu_context.h"
#include "framework/formats/program_proto.h"
#include "framework/registry/kernel_function.h"
#include "framework/registry/op_builder.h"
#include "framework/registry/op_table.h"
#include "tests/testing.h"

using namespace scull;

namespace {

void SameShape(InferShapeContext& context) {
  context.SetOutputDim("Out", context.GetInputDim("X"));
}
void XToOut(OpBuilder& op) { op.Input("X").Output("Out").Shape(SameShape); }

template <typename T, typename Context>
void Shift(const Context& ctx, const DenseTensor& x, float by, DenseTensor* out) {
  T* result = ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) result[i] = x.data<T>()[x.numel() - 1 - i] + by;
}

// Numbers the elements in the order in which the kernel finds them in memory.
template <typename T, typename Context>
void AddPosition(const Context& ctx, const DenseTensor& x, DenseTensor* out) {
  T* result = ctx.template Alloc<T>(out);
  for (int64_t i = 0; i < x.numel(); ++i) result[i] = x.data<T>()[i] + i;
}

class CheckedMaker : public OpProtoAndCheckerMaker {
 public:
  void Make() override {
    AddInput("X", "").AsDuplicable();
    AddInput("Extra", "").AsDispensable();
    AddOutput("Out", "");
    AddAttr<int>("count", "").SetDefault(3).GreaterThan(0);
    AddAttr<std::string>("mode", "").SetDefault("fast").InEnum({"fast", "slow"});
    AddAttr<std::vector<int>>("sizes", "")
        .SetDefault({})
        .AddCustomChecker([](const std::vector<int>& sizes) { return sizes.size() < 3; });
    AddAttr<float>("rate", "").SetDefault(0).EqualGreaterThan(0);
    AddAttr<bool>("flag", "").SetDefault(false);
  }
};

class CountInputs : public OperatorBase {
 public:
  using OperatorBase::OperatorBase;

 private:
  void RunImpl(const Scope& scope, const Place&) const override {
    *scope.FindVar(Output("Out"))->GetMutable<size_t>() = Inputs("X").size();
  }
};

class PinnedToDouble : public OperatorWithKernel {
 public:
  using OperatorWithKernel::OperatorWithKernel;
  void InferShape(InferShapeContext* context) const override { context->SetOutputDim("Out", {-1}); }
  KernelKey GetExpectedKernelType(const ExecutionContext&) const override {
    return {DataType::kFloat64, CPUPlace()};
  }
};

template <typename T>
class SizeOfElement : public OpKernel<T> {
 public:
  void Compute(const ExecutionContext& context) const override {
    *context.Output<DenseTensor>("Out") = MakeTensor<int32_t>({1}, {sizeof(T)});
  }
};

std::unique_ptr<OperatorBase> Create(const std::string& type, const AttributeMap& attrs = {}) {
  return OpRegistry::CreateOp(type, {{"X", {"x"}}}, {{"Out", {"out"}}}, attrs);
}

DenseTensor RunOn(const OperatorBase& op, const DenseTensor& x) {
  Scope scope;
  *scope.Var("x")->GetMutable<DenseTensor>() = x;
  op.Run(scope, CPUPlace());
  return scope.FindVar(op.Output("Out"))->Get<DenseTensor>();
}

}  // namespace

SCULL_PURE_OP(test_shift, "").With(XToOut).Attr<float>("by", 1).AtLeast(0).OrInput("By");
SCULL_REGISTER_KERNEL(test_shift, CPU, ALL_LAYOUT, Shift, float, double);

SCULL_OP(test_nhwc, "").With(XToOut);
SCULL_REGISTER_KERNEL(test_nhwc, CPU, NHWC, AddPosition, float);

REGISTER_OPERATOR(test_checked, CountInputs, CheckedMaker, EmptyGradOpMaker<OpDesc>);
REGISTER_OPERATOR(test_pinned, PinnedToDouble, CheckedMaker);
REGISTER_OP_CPU_KERNEL(test_pinned, SizeOfElement<float>, SizeOfElement<double>);

constexpr int kLineOfFirst = __LINE__ + 1;
SCULL_OP(test_twice, "").With(XToOut);
SCULL_OP(test_twice, "").With(XToOut);

SCULL_OP(test_two_kernels, "").With(XToOut);
SCULL_REGISTER_KERNEL(test_two_kernels, CPU, ALL_LAYOUT, AddPosition, float);
SCULL_REGISTER_KERNEL(test_two_kernels, CPU, ALL_LAYOUT, AddPosition, float);

SCULL_OP(test_wrong_type, "").With(XToOut).Attr<std::string>("by", "");
SCULL_REGISTER_KERNEL(test_wrong_type, CPU, ALL_LAYOUT, Shift, float);
SCULL_OP(test_wrong_count, "").With(XToOut).Attr<float>("by", 0);
SCULL_REGISTER_KERNEL(test_wrong_count, CPU, ALL_LAYOUT, AddPosition, float);
SCULL_OP(test_wrong_slot, "").Input("X").Optional().Output("Out");
SCULL_REGISTER_KERNEL(test_wrong_slot, CPU, ALL_LAYOUT, AddPosition, float);

SCULL_PURE_OP(test_broken_promise, "").Input("X").Output("Out").Shape([](InferShapeContext& c) {
  c.SetOutputDim("Out", c.GetInputDim("X"), DataType::kInt32);
});
SCULL_REGISTER_KERNEL(test_broken_promise, CPU, ALL_LAYOUT, AddPosition, float);

TEST_CASE("no built-in op is wrongly registered") {
  for (const std::string& error : RegistrationErrors()) CHECK_THAT(error, Says("'test_"));
}

TEST_CASE("a name registered twice is reported with both locations") {
  CHECK_THROWS_WITH(Create("test_twice"),
                    Says(StrCat("registry_test.cc:", kLineOfFirst, " and at")) &&
                        Says(StrCat("registry_test.cc:", kLineOfFirst + 1)));
  CHECK_THROWS_WITH(Create("test_two_kernels"), Says("two kernels for cpu float32"));
}

TEST_CASE("a kernel that disagrees with its schema is caught when the op is made") {
  CHECK_THROWS_WITH(Create("test_wrong_type"),
                    Says("'by' is declared as string and taken as float"));
  CHECK_THROWS_WITH(Create("test_wrong_count"), Says("takes 0 attributes and the op declares 1"));
  CHECK_THROWS_WITH(Create("test_wrong_slot"), Says("'X' is declared as optional"));
}

TEST_CASE("a missing kernel's error lists those that exist, and names the op once") {
  CHECK_THROWS_WITH(
      RunOn(*Create("test_shift"), MakeTensor<int32_t>({1}, {1})),
      "op test_shift: there is no kernel for int32 on cpu; its kernels are: cpu float32, "
      "cpu float64; it reads X = 'x' (int32[1]); it writes Out = 'out'");
}

TEST_CASE("mistyped names get a suggestion") {
  CHECK_THROWS_WITH(Create("test_shfit"), Says("did you mean 'test_shift'?"));
  CHECK_THROWS_WITH(Create("test_checked", {{"cuont", 1}}), Says("did you mean 'count'?"));
}

TEST_CASE("checkers fill defaults and reject bad values") {
  CHECK(Create("test_checked")->Attr<int>("count") == 3);
  CHECK_THROWS_WITH(Create("test_checked", {{"count", 0}}),
                    Says("'count': it must be more than 0"));
  CHECK_THROWS_WITH(Create("test_checked", {{"rate", -1}}), Says("'rate': it must be at least 0"));
  CHECK_THROWS_WITH(Create("test_checked", {{"mode", "x"}}), Says("it may be 'fast', 'slow'"));
  CHECK_THROWS_WITH(Create("test_checked", {{"sizes", {1, 2, 3}}}),
                    Says("checker rejects [1, 2, 3]"));
  CHECK_THROWS_WITH(OpRegistry::CreateOp("test_checked", {}, {{"Out", {"o"}}}),
                    Says("input 'X' is missing"));
  CHECK_THROWS_WITH(OpRegistry::CreateOp("test_shift", {{"X", {"a", "b"}}}, {{"Out", {"o"}}}),
                    Says("takes one variable, not 2"));
}

TEST_CASE("attributes convert only without loss") {
  const auto op = Create("test_checked", {{"count", LongList{7}}, {"sizes", 2.0}, {"flag", 1}});
  CHECK(op->Attrs().at("count") == Attribute(7));
  CHECK(op->Attr<IntList>("sizes") == IntList{2});
  CHECK(op->Attr<bool>("flag"));
  for (const Attribute& bad :
       {Attribute(2.5), Attribute(int64_t{1} << 40), Attribute("3"), Attribute({1, 2})}) {
    CHECK_THROWS_WITH(Create("test_checked", {{"count", bad}}), Says("expected int"));
  }
  CHECK_THROWS_WITH(Create("test_checked", {{"flag", 2}}), Says("expected bool"));
}

TEST_CASE("an attribute may come from a tensor, and is checked there too") {
  Scope scope;
  *scope.Var("x")->GetMutable<DenseTensor>() = MakeTensor<float>({1}, {1});
  DenseTensor& by = *scope.Var("by")->GetMutable<DenseTensor>() = MakeTensor<int64_t>({}, {5});
  const auto op =
      OpRegistry::CreateOp("test_shift", {{"X", {"x"}}, {"By", {"by"}}}, {{"Out", {"out"}}});
  op->Run(scope, CPUPlace());
  CHECK(ToVector<float>(scope.FindVar("out")->Get<DenseTensor>()) == FloatList{6});
  by = MakeTensor<int64_t>({}, {-1});
  CHECK_THROWS_WITH(op->Run(scope, CPUPlace()), Says("given as a tensor: it must be at least 0"));
}

TEST_CASE("an op may write to the variable that it reads") {
  const auto op = OpRegistry::CreateOp("test_shift", {{"X", {"x"}}}, {{"Out", {"x"}}});
  CHECK(ToVector<float>(RunOn(*op, MakeTensor<float>({3}, {1, 2, 3}))) == FloatList{4, 3, 2});
}

TEST_CASE("an output inherits its input's LoD") {
  DenseTensor x = MakeTensor<float>({3}, {1, 2, 3});
  x.set_lod({{0, 1, 3}});
  CHECK(RunOn(*Create("test_shift"), x).lod() == x.lod());
}

TEST_CASE("an op may pin its kernel's dtype") {
  CHECK(ToVector<int32_t>(RunOn(*Create("test_pinned"), MakeTensor<float>({1}, {0}))) ==
        std::vector{8});
}

TEST_CASE("a kernel registered for NHWC sees NHWC, and the program does not") {
  const DenseTensor out =
      RunOn(*Create("test_nhwc"), MakeTensor<float>({1, 2, 1, 3}, {0, 0, 0, 10, 10, 10}));
  CHECK(out.dims() == DDim{1, 2, 1, 3});
  CHECK(ToVector<float>(out) == FloatList{0, 2, 4, 11, 13, 15});
}

TEST_CASE("a pure op's kernel is held to its shape rule") {
  CHECK_THROWS_WITH(RunOn(*Create("test_broken_promise"), MakeTensor<float>({1}, {0})),
                    Says("promised int32[1] but the kernel gave float32[1]"));
}

TEST_CASE("RunImpl sees the scope") {
  Scope scope;
  OpRegistry::CreateOp("test_checked", {{"X", {"a", "b"}}}, {{"Out", {"n"}}})
      ->Run(scope, CPUPlace());
  CHECK(scope.FindVar("n")->Get<size_t>() == 2);
}

TEST_CASE("a serialized op runs, keeps attributes that nobody declared, and has no file access") {
  const OpDesc desc{
      "test_shift", {{"X", {"x"}}}, {{"Out", {"out"}}}, {{"by", 2}, {"use_mkldnn", true}}};
  const auto op =
      OpRegistry::CreateOp(SerializeOpDesc(desc, GENERATE(ProtoForm::kBinary, ProtoForm::kText)));
  CHECK(ToVector<float>(RunOn(*op, MakeTensor<float>({1}, {1}))) == FloatList{3});
  CHECK(op->HasAttr("use_mkldnn"));
  CHECK_FALSE(op->file_permissions().unrestricted);

  Scope empty;
  CHECK_THROWS_WITH(op->Run(empty, CPUPlace()), Says("variable 'x' is not in the scope"));
}
