#include "framework/registry/layout.h"

#include <cstring>

namespace scull {

DataLayout LayoutOf(const OpDesc& op) {
  for (const char* name : {"data_format", "data_layout"}) {
    const auto found = op.attrs.find(name);
    if (found != op.attrs.end() && found->second == Attribute("NHWC")) return DataLayout::NHWC;
  }
  return DataLayout::NCHW;
}

DDim TurnTo(DataLayout layout, const DDim& dims) {
  return layout == DataLayout::NHWC ? DDim{dims[0], dims[2], dims[3], dims[1]}
                                    : DDim{dims[0], dims[3], dims[1], dims[2]};
}

DenseTensor TurnTo(DataLayout layout, const DenseTensor& tensor) {
  const DenseTensor host = detail::OnHost(tensor);
  DenseTensor turned(host.dtype(), TurnTo(layout, host.dims()));
  turned.set_lod(host.lod());
  // Either way it is one matrix transposition for each image.
  const int split = layout == DataLayout::NHWC ? 2 : 3;
  const int64_t rows = host.dims().Product(1, split);
  const int64_t columns = host.dims().Product(split, 4);
  const size_t size = SizeOf(host.dtype());
  const auto* source = static_cast<const char*>(host.raw_data());
  auto* target = static_cast<char*>(turned.mutable_data(CPUPlace(), host.dtype()));
  for (int64_t i = 0; i < host.numel(); ++i) {
    const int64_t within = i % (rows * columns);
    const int64_t moved = i - within + within % columns * rows + within / columns;
    std::memcpy(target + moved * size, source + i * size, size);
  }
  return tensor.place().is_cpu() ? turned : CopyTo(turned, tensor.place());
}

}  // namespace scull
