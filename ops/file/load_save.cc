// Tensors in files. No op has a shape rule, so an output keeps its value if the op fails.

#include "framework/registry/op_builder.h"

namespace scull {
namespace {

void NotEmpty(const Attribute& path) {
  SCULL_ENFORCE(!path.As<std::string_view>().empty(), "it must not be empty");
}

}  // namespace

// clang-format off
SCULL_OP(load, "Reads a tensor or SelectedRows, whichever Out is. From element `seek` on, if that is "
               "not -1, it reads only enough to fill `shape`.")
    .Attr<std::string>("file_path").Check(NotEmpty)
    .Attr<bool>("load_as_fp16", false)
    .Attr<int64_t>("seek", -1).AtLeast(-1)
    .Attr<LongList>("shape", {})
    .Output("Out").AsVariable();

SCULL_OP(load_combine, "Reads tensors from one file: Paddle's records in order, or safetensors by "
                       "name. Bytes, if given, holds the file. With `map`, outputs share the file's "
                       "pages or Bytes' memory wherever they can.")
    .Input("Bytes").Optional().OnHost()
    .Attr<std::string>("file_path", "")
    .Attr<bool>("load_as_fp16", false)
    .Attr<bool>("model_from_memory", false)
    .Attr<bool>("allow_partial", false)
    .Attr<bool>("map", false)
    .Output("Out").List().AsVariable()
    .Upgrade([](OpDesc& op) {
      const auto path = op.attrs.find("file_path");
      SCULL_ENFORCE(op.inputs.contains("Bytes") ||
                    (path != op.attrs.end() && !path->second.As<std::string_view>().empty()),
                    "attribute 'file_path' must not be empty");
    });

SCULL_OP(save, "Writes a tensor or SelectedRows to a file, atomically.")
    .Input("X").AsVariable()
    .Attr<std::string>("file_path").Check(NotEmpty)
    .Attr<bool>("overwrite", true)
    .Attr<bool>("save_as_fp16", false);

SCULL_OP(save_combine, "Writes tensors to one file, atomically, or with `save_to_memory` to the "
                       "string Y.")
    .Input("X").List().AsVariable()
    .Attr<std::string>("file_path").Check(NotEmpty)
    .Attr<bool>("overwrite", true)
    .Attr<bool>("save_as_fp16", false)
    .Attr<bool>("save_to_memory", false)
    .Attr<std::string>("format", "records").OneOf({"records", "safetensors"})
    .Output("Y").Optional().AsVariable();
// clang-format on

}  // namespace scull
