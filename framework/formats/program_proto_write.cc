#include <google/protobuf/text_format.h>

#include "framework/formats/program_proto.h"
#include "framework/os/fork.h"
#include "proto/scull_program.pb.h"

namespace scull {
namespace {

namespace pb = google::protobuf;
namespace wire = scull_wire;

std::string Serialize(const pb::Message& message, ProtoForm form) {
  if (form == ProtoForm::kBinary) return message.SerializeAsString();
  const ForkDelay delay;  // protobuf sets itself up on first use, under a lock
  pb::TextFormat::Printer printer;
  printer.SetUseShortRepeatedPrimitives(true);
  printer.SetHideUnknownFields(true);  // the parser would refuse them
  std::string text;
  SCULL_ENFORCE(printer.PrintToString(message, &text), "protobuf cannot print it as text");
  return text;
}

void WriteScalar(const Scalar& scalar, wire::Scalar& out) {
  out.set_type(static_cast<wire::Scalar::Type>(scalar.kind));
  switch (scalar.kind) {
    case Scalar::Kind::kBool:
      return out.set_b(scalar.integer != 0);
    case Scalar::Kind::kInteger:
      return out.set_i(scalar.integer);
    case Scalar::Kind::kReal:
      return out.set_r(scalar.real);
    case Scalar::Kind::kComplex:
      out.mutable_c()->set_r(scalar.real);
      out.mutable_c()->set_i(scalar.imaginary);
  }
}

void WriteAttr(const std::string& name, const Attribute& value, wire::OpDesc::Attr& out) {
  using enum AttrType;
  out.set_name(name);
  out.set_type(static_cast<wire::AttrType>(value.type()));
  const auto add_all = [](auto* field, const auto& list) { field->Add(list.begin(), list.end()); };
  switch (value.type()) {
    case kInt:
      return out.set_i(value.As<int>());
    case kFloat:
      return out.set_f(value.As<float>());
    case kString:
      return out.set_s(value.As<std::string>());
    case kBool:
      return out.set_b(value.As<bool>());
    case kBlock:
      return out.set_block_idx(value.As<int>());
    case kLong:
      return out.set_l(value.As<int64_t>());
    case kDouble:
      return out.set_float64(value.As<double>());
    case kVar:
      return out.set_var_name(value.As<std::string>());
    case kScalar:
      return WriteScalar(value.As<Scalar>(), *out.mutable_scalar());
    case kInts:
      return add_all(out.mutable_ints(), value.As<IntList>());
    case kFloats:
      return add_all(out.mutable_floats(), value.As<FloatList>());
    case kBools:
      return add_all(out.mutable_bools(), value.As<std::vector<bool>>());
    case kBlocks:
      return add_all(out.mutable_blocks_idx(), value.As<IntList>());
    case kLongs:
      return add_all(out.mutable_longs(), value.As<LongList>());
    case kDoubles:
      return add_all(out.mutable_float64s(), value.As<Reals>());
    case kStrings:
      return add_all(out.mutable_strings(), value.strings());
    case kVars:
      return add_all(out.mutable_vars_name(), value.strings());
    default:
      for (const Scalar& scalar : value.numbers()) WriteScalar(scalar, *out.add_scalars());
  }
}

void WriteSlots(const VariableNameMap& slots, pb::RepeatedPtrField<wire::OpDesc::Var>& out) {
  for (const auto& [slot, names] : slots) {
    wire::OpDesc::Var& var = *out.Add();
    var.set_parameter(slot);
    var.mutable_arguments()->Add(names.begin(), names.end());
  }
}

void WriteOp(const OpDesc& op, wire::OpDesc& out) {
  out.set_type(op.type);
  WriteSlots(op.inputs, *out.mutable_inputs());
  WriteSlots(op.outputs, *out.mutable_outputs());
  for (const auto& [name, value] : op.attrs) {
    if (value.type() != AttrType::kUnknown) WriteAttr(name, value, *out.add_attrs());
  }
  if (op.is_target) out.set_is_target(true);
}

void WriteVar(const std::string& name, const VarDesc& var, wire::VarDesc& out) {
  SCULL_ENFORCE(out.ParseFromString(var.other_fields) &&
                    wire::VarType::Type_IsValid(static_cast<int>(var.kind)),
                "the description of variable '", name, "' is damaged");
  out.set_name(name);
  if (var.persistable) out.set_persistable(true);
  wire::VarType& type = *out.mutable_type();
  type.set_type(static_cast<wire::VarType::Type>(var.kind));
  // The format cannot give a dtype without a rank. A dtype alone is written as a list of any size.
  if (!var.dims && var.dtype == DataType::kUndefined) return;
  wire::VarType::TensorDesc* tensor = nullptr;
  if (var.kind == VarKind::kSelectedRows) {
    tensor = type.mutable_selected_rows();
  } else {
    const bool is_array = var.kind == VarKind::kTensorArray;
    auto& dense = is_array ? *type.mutable_tensor_array() : *type.mutable_dense_tensor();
    if (var.lod_level != 0) dense.set_legacy_lod_level(var.lod_level);
    tensor = dense.mutable_tensor();
  }
  if (var.dtype != DataType::kUndefined) {
    tensor->set_data_type(static_cast<wire::VarType::Type>(var.dtype));
  }
  for (const int64_t size : var.dims.value_or(std::vector<int64_t>{-1})) tensor->add_dims(size);
}

}  // namespace

std::string SerializeProgramDesc(const Program& program, ProtoForm form) {
  wire::ProgramDesc desc;
  for (const Block& block : program.blocks) {
    wire::BlockDesc& out = *desc.add_blocks();
    out.set_idx(desc.blocks_size() - 1);
    out.set_parent_idx(block.parent);
    if (block.forward_block != -1) out.set_forward_block_idx(block.forward_block);
    for (const auto& [name, var] : block.vars) WriteVar(name, var, *out.add_vars());
    for (const OpDesc& op : block.ops) WriteOp(op, *out.add_ops());
  }
  desc.mutable_version()->set_version(program.version);
  for (const auto& [type, version] : program.op_versions) {
    auto& pair = *desc.mutable_op_version_map()->add_pair();
    pair.set_op_name(type);
    pair.mutable_op_version()->set_version(version);
  }
  return Serialize(desc, form);
}

std::string SerializeOpDesc(const OpDesc& op, ProtoForm form) {
  wire::OpDesc desc;
  WriteOp(op, desc);
  return Serialize(desc, form);
}

}  // namespace scull
