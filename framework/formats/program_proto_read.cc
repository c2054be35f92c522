#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/text_format.h>

#include <climits>
#include <utility>

#include "framework/formats/binary_program.h"
#include "framework/formats/file_kind.h"
#include "framework/formats/program_proto.h"
#include "framework/formats/wire_reader.h"
#include "framework/os/fork.h"
#include "proto/scull_program.pb.h"

namespace scull {
namespace {

namespace pb = google::protobuf;
namespace wire = scull_wire;

// Keeps the first complaint, which protobuf would otherwise print.
class FirstError final : public pb::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, pb::io::ColumnNumber column, absl::string_view message) override {
#else
  void AddError(int line, pb::io::ColumnNumber column, const std::string& message) override {
#endif
    if (!text.empty()) return;
    text = StrCat("line ", line + 1, ", column ", column + 1, ": ", std::string(message));
  }

  std::string text;
};

void Parse(std::string_view bytes, const char* what, pb::Message& message) {
  SCULL_ENFORCE(bytes.size() < INT_MAX, "a ", what, " cannot be larger than 2 GiB");
  if (!IsText(bytes)) {  // a binary message always has field tags that are control characters
    if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return;
    Fail(StatusCode::kDataLoss, "it is not a ", what, ", or it is cut short or damaged",
         kGetItAgain);
  }
  const std::string text = WithLineFeeds(WithoutByteOrderMark(bytes));
  FirstError error;
  const ForkDelay delay;  // protobuf sets itself up on first use, under a lock
  pb::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  SCULL_ENFORCE(parser.ParseFromString(text, &message), "it is not a ", what,
                " in text: ", error.text);
}

Scalar ReadScalar(const wire::Scalar& scalar) {
  if (scalar.has_c()) {
    Scalar complex(scalar.c().r());
    complex.kind = Scalar::Kind::kComplex;
    complex.imaginary = scalar.c().i();
    return complex;
  }
  return scalar.has_b() ? Scalar(scalar.b()) : scalar.has_r() ? Scalar(scalar.r()) : scalar.i();
}

// The type of the one value field that is set, if any is.
std::optional<AttrType> TypeOfValue(const wire::OpDesc::Attr& attr) {
  using enum AttrType;
  const std::pair<bool, AttrType> fields[] = {{attr.has_i(), kInt},
                                              {attr.has_f(), kFloat},
                                              {attr.has_s(), kString},
                                              {attr.ints_size() > 0, kInts},
                                              {attr.floats_size() > 0, kFloats},
                                              {attr.strings_size() > 0, kStrings},
                                              {attr.has_b(), kBool},
                                              {attr.bools_size() > 0, kBools},
                                              {attr.has_block_idx(), kBlock},
                                              {attr.has_l(), kLong},
                                              {attr.blocks_idx_size() > 0, kBlocks},
                                              {attr.longs_size() > 0, kLongs},
                                              {attr.float64s_size() > 0, kDoubles},
                                              {attr.has_var_name(), kVar},
                                              {attr.vars_name_size() > 0, kVars},
                                              {attr.has_float64(), kDouble},
                                              {attr.has_scalar(), kScalar},
                                              {attr.scalars_size() > 0, kScalars}};
  std::optional<AttrType> found;
  for (const auto& [is_set, type] : fields) {
    if (is_set && (!found || static_cast<int>(type) == attr.type())) found = type;
  }
  return found;
}

Attribute ReadAttr(const wire::OpDesc::Attr& attr) {
  using enum AttrType;
  const std::optional<AttrType> held = TypeOfValue(attr);
  if (!attr.unknown_fields().empty() && !attr.has_type()) return {};  // a type newer than ours
  const AttrType type = attr.has_type() ? static_cast<AttrType>(attr.type()) : held.value_or(kInts);
  SCULL_ENFORCE(!held || held == type, "attribute '", attr.name(), "' is typed as ", type,
                " but its value is in the field for ", held.value_or(type));
  const auto numbers = [&](const auto& list) {
    return Attribute(type, std::vector<Scalar>(list.begin(), list.end()));
  };
  const auto strings = [&](const auto& list) {
    return Attribute(type, std::vector<std::string>(list.begin(), list.end()));
  };
  switch (type) {
    case kInt:
      return attr.i();
    case kFloat:
      return attr.f();
    case kString:
      return attr.s();
    case kBool:
      return attr.b();
    case kBlock:
      return BlockIndex{attr.block_idx()};
    case kLong:
      return attr.l();
    case kDouble:
      return attr.float64();
    case kScalar:
      return ReadScalar(attr.scalar());
    case kVar:
      return strings(std::vector{attr.var_name()});
    case kInts:
      return numbers(attr.ints());
    case kFloats:
      return numbers(attr.floats());
    case kBools:
      return numbers(attr.bools());
    case kBlocks:
      return numbers(attr.blocks_idx());
    case kLongs:
      return numbers(attr.longs());
    case kDoubles:
      return numbers(attr.float64s());
    case kStrings:
      return strings(attr.strings());
    case kVars:
      return strings(attr.vars_name());
    default: {
      std::vector<Scalar> scalars;
      for (const wire::Scalar& scalar : attr.scalars()) scalars.push_back(ReadScalar(scalar));
      return scalars;
    }
  }
}

VariableNameMap ReadSlots(const pb::RepeatedPtrField<wire::OpDesc::Var>& slots) {
  VariableNameMap map;
  for (const wire::OpDesc::Var& slot : slots) {
    std::vector<std::string>& names = map[slot.parameter()];
    names.insert(names.end(), slot.arguments().begin(), slot.arguments().end());
  }
  return map;
}

bool IsDebugAttr(std::string_view name) {
  return name == "op_callstack" || name == "op_namescope" || name == "op_role" ||
         name == "op_role_var" || name == "op_device";
}

// After optimising, Paddle writes these both as an op's own and as hints for its run. The last
// counts.
bool MayBeRepeated(std::string_view name) {
  return name == "use_mkldnn" || name == "use_onednn" || name == "use_cudnn" || name == "is_test" ||
         name == "mkldnn_data_type";
}

OpDesc ReadOp(const wire::OpDesc& desc, DebugAttrs debug_attrs) {
  SCULL_ENFORCE(!desc.type().empty(), "an op has no type");
  OpDesc op{desc.type(), ReadSlots(desc.inputs()), ReadSlots(desc.outputs()), {}, desc.is_target()};
  for (const wire::OpDesc::Attr& attr : desc.attrs()) {
    if (debug_attrs == DebugAttrs::kDrop && IsDebugAttr(attr.name())) continue;
    const bool is_new = op.attrs.insert_or_assign(attr.name(), ReadAttr(attr)).second;
    SCULL_ENFORCE(is_new || MayBeRepeated(attr.name()), "op ", op.type,
                  " has two attributes named '", attr.name(), "'");
  }
  return op;
}

// Moves what VarDesc models out of the message, and keeps the rest as it is.
VarDesc TakeVar(wire::VarDesc& desc) {
  wire::VarType& type = *desc.mutable_type();
  VarDesc var{.persistable = desc.persistable()};
  if (type.has_type()) var.kind = static_cast<VarKind>(type.type());
  const auto read_tensor = [&](const wire::VarType::TensorDesc& tensor) {
    if (tensor.has_data_type() && SizeOf(static_cast<DataType>(tensor.data_type())) > 0) {
      var.dtype = static_cast<DataType>(tensor.data_type());
    }
    var.dims.emplace(tensor.dims().begin(), tensor.dims().end());
  };
  const auto read_dense = [&](const wire::VarType::DenseTensorDesc& dense) {
    if (dense.has_tensor()) read_tensor(dense.tensor());
    var.lod_level = dense.has_lod_level() ? dense.lod_level() : dense.legacy_lod_level();
  };
  if (var.kind == VarKind::kDenseTensor) {
    read_dense(type.has_lod_tensor() ? type.lod_tensor() : type.dense_tensor());
    type.clear_dense_tensor();
  } else if (var.kind == VarKind::kTensorArray) {
    read_dense(type.tensor_array());
    type.clear_tensor_array();
  } else if (var.kind == VarKind::kSelectedRows && type.has_selected_rows()) {
    read_tensor(type.selected_rows());
    type.clear_selected_rows();
  }
  type.clear_lod_tensor();
  type.clear_type();
  if (type.ByteSizeLong() == 0) desc.clear_type();
  desc.clear_name();
  desc.clear_persistable();
  var.other_fields = desc.SerializeAsString();
  return var;
}

// Whether a serialized attribute starts with the name of a debugging one, as Paddle writes them.
bool StartsWithDebugName(std::string_view attr) {
  constexpr char kNameTag = '\n';
  return attr.size() > 2 && attr[0] == kNameTag &&
         std::cmp_less_equal(static_cast<uint8_t>(attr[1]), attr.size() - 2) &&
         IsDebugAttr(attr.substr(2, static_cast<uint8_t>(attr[1])));
}

// Each op and variable is parsed into the same message, which keeps its memory.
class ProgramReader {
 public:
  ProgramReader(const ByteSource& source, DebugAttrs debug_attrs)
      : wire_(source, kWhat), debug_attrs_(debug_attrs) {}

  static constexpr const char* kWhat = "Paddle program";

  Program Read() {
    Program program{
        .blocks = {}, .origin = Origin::kFile, .file_permissions = FilePermissions::None()};
    const auto take = [&](int field) {
      if (field != wire::ProgramDesc::kBlocksFieldNumber) return false;
      program.blocks.push_back(ReadBlock(static_cast<int>(program.blocks.size())));
      return true;
    };
    wire::ProgramDesc desc;
    wire_.Sift(take, desc);
    SCULL_ENFORCE(!program.blocks.empty(), "it is not a Paddle program: it has no blocks");
    program.version = desc.version().version();
    for (const auto& pair : desc.op_version_map().pair()) {
      program.op_versions[pair.op_name()] = pair.op_version().version();
    }
    return program;
  }

 private:
  Block ReadBlock(int index) {
    Block block;
    const auto take = [&](int field) {
      if (field == wire::BlockDesc::kOpsFieldNumber) {
        block.ops.push_back(ReadNextOp());
        return true;
      }
      if (field != wire::BlockDesc::kVarsFieldNumber) return false;
      wire_.Parse(var_);
      std::string name = var_.name();
      SCULL_ENFORCE(!name.empty(), "a variable of block ", index, " has no name");
      block.vars.insert_or_assign(block.vars.end(), std::move(name), TakeVar(var_));
      return true;
    };
    wire::BlockDesc desc;
    wire_.Sift(take, desc);
    SCULL_ENFORCE(!desc.has_idx() || desc.idx() == index, "block ", index, " is numbered ",
                  desc.idx());
    block.parent = index == 0 ? -1 : desc.parent_idx();
    block.forward_block = desc.forward_block_idx();
    return block;
  }

  OpDesc ReadNextOp() {
    const auto skip_debugging = [&](int field) {
      const bool skips = debug_attrs_ == DebugAttrs::kDrop &&
                         field == wire::OpDesc::kAttrsFieldNumber &&
                         StartsWithDebugName(wire_.Peek());
      if (skips) wire_.Skip();
      return skips;
    };
    wire_.Sift(skip_debugging, op_);
    return ReadOp(op_, debug_attrs_);
  }

  WireReader wire_;
  const DebugAttrs debug_attrs_;
  wire::OpDesc op_;
  wire::VarDesc var_;
};

}  // namespace

Program ParseBinaryProgramDesc(const ByteSource& source, DebugAttrs debug_attrs) {
  return ProgramReader(source, debug_attrs).Read();
}

Program ParseProgramDesc(std::string_view bytes, DebugAttrs debug_attrs) {
  if (!IsText(bytes)) return ParseBinaryProgramDesc(ByteSource::Memory(bytes), debug_attrs);
  wire::ProgramDesc desc;
  Parse(bytes, ProgramReader::kWhat, desc);
  const std::string binary = desc.SerializeAsString();
  return ParseBinaryProgramDesc(ByteSource::Memory(binary), debug_attrs);
}

OpDesc ParseOpDesc(std::string_view bytes) {
  wire::OpDesc desc;
  Parse(bytes, "Paddle OpDesc", desc);
  return ReadOp(desc, DebugAttrs::kKeep);
}

}  // namespace scull
