#include "ops/import/sparse_filter.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <numeric>

namespace scull {
namespace {

// A dense filter may be this many times as large as its stored form.
constexpr int64_t kMaxSparseGrowth = 1024;

struct Entry {
  int64_t output_channel;
  int64_t offset;  // of its input channel from the first entry's, in elements of the input
  int64_t value;   // an index into the stored values
};

DenseTensor& Stored(NamedTensors& weights, const std::string& name) {
  const auto found = weights.find(name);
  SCULL_ENFORCE(found != weights.end(), "'", name, "' is not stored");
  return found->second;
}

// A group is an output channel or a pair. The last step of each leads to the next group's first
// entry, from the first entry of all.
std::vector<Entry> ListEntries(const DenseTensor& values, const IntList& ends, const IntList& steps,
                               bool in_pairs) {
  const auto element_size = static_cast<int64_t>(SizeOf(values.dtype()));
  const bool is_padded = !in_pairs && values.dtype() != DataType::kInt8;  // to four entries a group
  std::vector<Entry> entries;
  int64_t begin = 0;
  int64_t value = 0;
  int64_t bytes = 0;
  for (int64_t channel = 0, group = 0; channel < std::ssize(ends); ++group) {
    const int64_t width = in_pairs && channel + 1 < std::ssize(ends) ? 2 : 1;
    const int64_t end = ends[group];
    SCULL_ENFORCE(
        begin <= end && end <= std::ssize(steps) && value + (end - begin) * width <= values.numel(),
        "the entries of output channel ", channel, " are out of range");
    for (int64_t step = begin; step < end; ++step) {
      SCULL_ENFORCE(std::abs(bytes) <= INT32_MAX, "an input channel is out of range");
      for (int64_t i = 0; i < width; ++i) {
        entries.push_back({channel + i, bytes / element_size, value++});
      }
      bytes = step + 1 < end ? bytes + steps[step] : steps[step];
    }
    begin = end;
    if (is_padded) value = begin = (end + 3) / 4 * 4;
    channel += width;
  }
  return entries;
}

}  // namespace

SparseFilter::SparseFilter(Program& program, const OpDesc& op)
    : values_(op.Input("NonZeroWeights")),
      ends_(op.Input("OcNonZeros")),
      steps_(op.Input("Diffs")),
      in_pairs_(AttrOr<bool>(op, "flag_semi")) {
  const auto declare = [&](const std::string& name, DataType dtype, LongList dims) {
    program.blocks[0].vars[name] = {.dtype = dtype, .dims = std::move(dims), .persistable = true};
  };
  const bool is_int8 = AttrOr<bool>(op, "enable_int8");
  declare(values_, is_int8 ? DataType::kInt8 : DataType::kFloat32, {-1, -1, 1, 1});
  declare(ends_, DataType::kInt32, {1});
  declare(steps_, DataType::kInt32, {-1});
}

// The converter multiplies each step by the pixels of a channel, or by 1 if the height and width
// vary, and does not record which. The run's own input settles it.
OpDesc SparseFilter::DenseConvolution(BlockWriter& out, OpDesc op) const {
  const auto integers = [&](const char* type, VariableNameMap inputs, AttributeMap attrs = {}) {
    return out.Apply(type, std::move(inputs), std::move(attrs), DataType::kInt32);
  };
  const std::string x = op.Input("Input");
  const std::string sides =
      integers("slice", {{"Input", {integers("shape", {{"Input", {x}}})}}},
               {{"axes", IntList{0}}, {"starts", IntList{2}}, {"ends", IntList{4}}});
  const std::string pixels = integers("reduce_prod", {{"X", {sides}}}, {{"keep_dim", true}});
  const std::string unit = integers("elementwise_min", {{"X", {pixels}}, {"Y", {ends_}}});
  const std::string relative = integers("elementwise_floordiv", {{"X", {steps_}}, {"Y", {unit}}});
  const std::string channels =
      integers("scale", {{"X", {relative}}}, {{"bias", TakeAttr<float>(op, "first_ic")}});
  op.type = "conv2d";
  for (const char* slot : {"NonZeroWeights", "OcNonZeros", "Diffs"}) op.inputs.erase(slot);
  op.inputs["Input"] = {out.Apply("gather", {{"X", {x}}, {"Index", {channels}}}, {{"axis", 1}})};
  op.inputs["Filter"] = {values_};
  return op;
}

void SparseFilter::Unpack(NamedTensors& weights) const {
  DenseTensor& values = Stored(weights, values_);
  DenseTensor& ends = Stored(weights, ends_);
  DenseTensor& steps = Stored(weights, steps_);
  std::vector<Entry> entries =
      ListEntries(values, ToVector<int>(ends), ToVector<int>(steps), in_pairs_);
  // An output's entries are in order, so they fall only if one side of the picture was -1.
  std::ranges::sort(entries, {},
                    [](const Entry& e) { return std::pair(e.output_channel, e.value); });
  const auto falls = [](const Entry& a, const Entry& b) {
    return a.output_channel == b.output_channel && a.offset > b.offset;
  };
  if (std::ranges::adjacent_find(entries, falls) != entries.end()) {
    for (Entry& entry : entries) entry.offset = -entry.offset;
  }

  std::map<int64_t, int64_t> columns = {{0, 0}};  // by offset
  for (const Entry& entry : entries) columns[entry.offset];
  IntList offsets;
  int divisor = 0;
  for (auto& [offset, column] : columns) {
    column = std::ssize(offsets);
    offsets.push_back(static_cast<int>(offset));
    divisor = std::gcd(divisor, offsets.back());
  }

  const DDim dims{ends.numel(), std::ssize(offsets), 1, 1};
  SCULL_ENFORCE_LE(dims.Product(), kMaxSparseGrowth * (values.numel() + ends.numel()),
                   "its dense size");
  const size_t size = SizeOf(values.dtype());
  std::string dense(dims.Product() * size, '\0');
  for (const auto& [output_channel, offset, value] : entries) {
    std::memcpy(&dense[(output_channel * dims[1] + columns[offset]) * size],
                static_cast<const char*>(values.raw_data()) + value * size, size);
  }
  values = MakeTensor(values.dtype(), dims, dense.data(), dims.Product());
  ends = MakeTensor<int>({1}, {std::max(divisor, 1)});
  steps = MakeTensor<int>({dims[1]}, offsets);
}

}  // namespace scull
