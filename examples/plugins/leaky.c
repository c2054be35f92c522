/* A plug-in in plain C, whose op `leaky` scales the negative elements of X by `slope`. */

#include <scull/c/plugin.h>

static int Leaky(const scull_plugin_api* api, scull_call* call, void* data) {
  const scull_op_tensor* x = api->input(call, 0, 0);
  const scull_op_tensor* out = x ? api->allocate_output(call, 0, 0, x->dtype, x->rank, x->dims) : 0;
  if (!out) return 1;
  const float slope = (float)api->attr(call, 0)->reals[0];
  const float* from = x->data;
  float* to = out->data;
  for (int64_t i = 0; i < x->count; ++i) to[i] = from[i] < 0 ? slope * from[i] : from[i];
  (void)data;
  return 0;
}

int scull_plugin_init(const scull_plugin_api* api, scull_plugin* plugin) {
  const double zero = 0;
  const scull_op_attr slope = {
      .name = "slope", .type = SCULL_ATTR_FLOAT, .count = 1, .reals = &zero};
  if (api->size < sizeof(*api)) return api->refuse(plugin, "it needs a newer Scull");
  api->add_op(plugin, "leaky", "X, or slope * X below 0.",
              SCULL_TRAIT_PURE | SCULL_TRAIT_ELEMENTWISE, __FILE__, __LINE__);
  api->add_input(plugin, "X", 0);
  api->add_attr(plugin, &slope, 0);
  api->add_output(plugin, "Out", 0);
  api->add_kernel(plugin, "leaky", "cpu", SCULL_DTYPE_FLOAT32, Leaky, NULL, NULL, NULL);
  return 0;
}
