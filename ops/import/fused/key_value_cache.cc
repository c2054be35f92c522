#include "ops/import/fused/key_value_cache.h"

namespace scull {

KeyValueCache::KeyValueCache(Expansion& e, const Operand& cache)
    : e_(e),
      lanes_(e.dtype() == DataType::kFloat16 || e.dtype() == DataType::kBFloat16 ? 8 : 4),
      cache_(cache),
      keys_(e.Reshape(e.Pick(cache, 0), {0, 0, -1, e.SizeOf(cache, 3), lanes_})),
      values_(e.Pick(cache, 1)) {}

Operand KeyValueCache::WithStart(const Operand& x, int axis, const Operand& count,
                                 const Operand& start) {
  return e_.Apply("set_value", {{"Input", x}, {"ValueTensor", start}, {"EndsTensorList", count}},
                  {{"axes", LongList{axis}}, {"starts", LongList{0}}, {"steps", LongList{1}}});
}

void KeyValueCache::Update(Heads& heads, const Operand& count, const Operand& chosen) {
  const IntList swap = {0, 1, 3, 2, 4};
  if (!chosen.empty()) {
    const Operand old_keys = e_.Flatten(e_.Transpose(e_.Slice(keys_, 3, 0, count), swap), 3, 4);
    heads.keys = e_.Where(chosen, heads.keys, old_keys);
    heads.values = e_.Where(chosen, heads.values, e_.Slice(values_, 2, 0, count));
  }
  const Operand in_lanes = e_.Transpose(e_.Reshape(heads.keys, {0, 0, 0, -1, lanes_}), swap);
  keys_ = WithStart(keys_, 3, count, in_lanes);
  values_ = WithStart(values_, 2, count, heads.values);
}

Operand KeyValueCache::Whole() {
  const Operand keys = e_.Reshape(keys_, {0, 0, e_.SizeOf(cache_, 3), -1});
  return e_.Apply("stack", {{"X", keys}, {"X", values_}}, {}, "Y");
}

}  // namespace scull
