/* A plug-in that is built against the first plugin.h, which lies beside it, and calls every
 * function of that table. Neither file may change: they stand for plug-ins that users have already
 * built.
 *
 * `row_sums` gives Sums = exp(factor * the sums of the rows of X) and Runs = how often this node
 * has run, and adds 1 to the first element of Tally. */

#include "plugin.h"

#include <stdlib.h>
#include <string.h>

enum { kX, kTally };
enum { kSums, kRuns, kTallyOut };

typedef struct {
  const scull_op_tensor* x;
  float* sums;
  double factor;
  int32_t threads;
} Job;

static int Dtypes(const scull_plugin_api* api, scull_call* call, void* data) {
  (void)data;
  return api->set_output_dtype(call, kSums, api->input(call, kX, 0)->dtype) ||
         api->set_output_dtype(call, kRuns, SCULL_DTYPE_INT64);
}

static int Shapes(const scull_plugin_api* api, scull_call* call, void* data) {
  const scull_op_tensor* x = api->input(call, kX, 0);
  (void)data;
  if (x->rank != 2) return api->fail(call, "X must be a matrix");
  return api->set_output_shape(call, kSums, 0, 1, x->dims);
}

static int Prepare(const scull_plugin_api* api, scull_call* call, void* data) {
  void** state = api->state(call);
  (void)data;
  if (api->input_is_constant(call, kX)) return api->fail(call, "X must vary");
  if (!*state) *state = calloc(1, sizeof(int64_t));
  return !*state;
}

static int SumRows(int64_t begin, int64_t end, int32_t worker, void* data) {
  const Job* job = data;
  const int64_t width = job->x->dims[1];
  for (int64_t row = begin; row < end; ++row) {
    double sum = 0;
    for (int64_t i = 0; i < width; ++i) sum += ((const float*)job->x->data)[row * width + i];
    job->sums[row] = (float)(job->factor * sum);
  }
  return worker >= job->threads;
}

static int Compute(const scull_plugin_api* api, scull_call* call, void* data) {
  const scull_op_tensor* x = api->input(call, kX, 0);
  if (strcmp(x->place, data) != 0 || x->device != 0 || api->stream(call)) return 1;
  if (api->input(call, kX, 1) || !strstr(api->error(call), "no tensor 1")) return 2;
  if (api->input_count(call, kTally) > 0 && api->output_count(call, kTallyOut) == 1) {
    *(float*)api->input(call, kTally, 0)->data += 1;
  }

  const scull_op_tensor* runs = api->allocate_output(call, kRuns, 0, SCULL_DTYPE_INT64, 0, NULL);
  *(int64_t*)runs->data = ++*(int64_t*)*api->state(call);

  const int64_t column[] = {x->dims[0], 1};
  const scull_op_tensor* sums = api->allocate(call, NULL, SCULL_DTYPE_FLOAT32, 2, column);
  Job job = {x, sums->data, api->attr(call, 0)->reals[0], api->thread_count(call)};
  int status = api->parallel_for(call, x->dims[0], 1e6, SumRows, &job);

  const scull_op_argument input = {"X", api->view(call, sums, 0, 1, column)};
  scull_op_argument output = {"Out", NULL};
  api->release(sums);
  status = status || api->call_op(call, NULL, "exp", &input, 1, NULL, 0, &output, 1);
  api->release(input.tensor);
  if (status) return status;

  const scull_op_tensor* copy = api->copy(call, "cpu", output.tensor);
  api->release(output.tensor);
  api->retain(copy);
  api->release(copy);
  status = api->set_output(call, kSums, 0, copy);
  api->release(copy);
  return status;
}

int scull_plugin_init(const scull_plugin_api* api, scull_plugin* plugin) {
  static char cpu[] = "cpu";
  const double one = 1;
  const scull_op_attr factor = {"factor", SCULL_ATTR_DOUBLE, 1, NULL, &one, NULL, NULL};
  if (api->size < sizeof(*api)) return api->refuse(plugin, "the table has shrunk");
  api->add_op(plugin, "row_sums", "Uses the whole table.", 0, __FILE__, __LINE__);
  api->add_input(plugin, "X", 0);
  api->add_input(plugin, "Tally", SCULL_SLOT_OPTIONAL | SCULL_INPUT_WRITTEN);
  api->add_attr(plugin, &factor, 0);
  api->add_output(plugin, "Sums", 0);
  api->declare_rank(plugin, "X", -1);
  api->add_output(plugin, "Runs", 0);
  api->add_output(plugin, "TallyOut", SCULL_SLOT_OPTIONAL);
  api->declare_in_place(plugin, "Tally");
  api->set_dtype_rule(plugin, Dtypes, NULL);
  api->set_shape_rule(plugin, Shapes, NULL);
  api->add_kernel(plugin, "row_sums", cpu, SCULL_DTYPE_FLOAT32, Compute, Prepare, free, cpu);
  return 0;
}
