/* The plug-in interface that lasts. A library exports scull_plugin_init, which receives a table of
 * functions, and links nothing of Scull's. Later releases only append to the table and to
 * scull_op_tensor, so a plug-in that was built against this header keeps working. */
#ifndef SCULL_C_PLUGIN_H_
#define SCULL_C_PLUGIN_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Element types, numbered as in Paddle's files. */
enum {
  SCULL_DTYPE_ANY = -1, /* or unknown */
  SCULL_DTYPE_BOOL = 0,
  SCULL_DTYPE_INT16 = 1,
  SCULL_DTYPE_INT32 = 2,
  SCULL_DTYPE_INT64 = 3,
  SCULL_DTYPE_FLOAT16 = 4,
  SCULL_DTYPE_FLOAT32 = 5,
  SCULL_DTYPE_FLOAT64 = 6,
  SCULL_DTYPE_UINT8 = 20,
  SCULL_DTYPE_INT8 = 21,
  SCULL_DTYPE_BFLOAT16 = 22,
  SCULL_DTYPE_COMPLEX64 = 23,
  SCULL_DTYPE_COMPLEX128 = 24
};

/* The types of attributes, numbered likewise. */
enum {
  SCULL_ATTR_INT = 0,
  SCULL_ATTR_FLOAT = 1,
  SCULL_ATTR_STRING = 2,
  SCULL_ATTR_INTS = 3,
  SCULL_ATTR_FLOATS = 4,
  SCULL_ATTR_STRINGS = 5,
  SCULL_ATTR_BOOL = 6,
  SCULL_ATTR_BOOLS = 7,
  SCULL_ATTR_LONG = 9,
  SCULL_ATTR_LONGS = 11,
  SCULL_ATTR_DOUBLES = 12,
  SCULL_ATTR_DOUBLE = 15
};

/* What an op promises the passes. framework/registry/op_builder.h explains the first six. */
enum {
  SCULL_TRAIT_PURE = 1,
  SCULL_TRAIT_ELEMENTWISE = 2,
  SCULL_TRAIT_LAYOUT_AGNOSTIC = 4,
  SCULL_TRAIT_COMMUTATIVE = 8,
  SCULL_TRAIT_STEPWISE = 16,
  SCULL_TRAIT_INEXACT = 32,
  SCULL_TRAIT_PADDLES_OWN = 64 /* Paddle 3 writes it as pd_op.TYPE, not only as custom_op.TYPE */
};

/* The flags of add_input, add_output and add_attr. */
enum {
  SCULL_SLOT_OPTIONAL = 1,
  SCULL_SLOT_LIST = 2,
  /* The kernel may change this input's elements. Later ops of the same run see the change, but no
   * weight, array of the host's or later run does. A pure op cannot have it. */
  SCULL_INPUT_WRITTEN = 4,
  SCULL_INPUT_ON_CPU = 8, /* wherever the kernel runs */
  SCULL_ATTR_REQUIRED = 16,
  SCULL_ATTR_IS_AXIS = 32, /* these two serve SCULL_TRAIT_LAYOUT_AGNOSTIC */
  SCULL_ATTR_IS_LAYOUT = 64
};

typedef struct scull_plugin scull_plugin; /* valid until the entry point returns */
typedef struct scull_call scull_call;     /* valid until the callback returns */
typedef struct scull_plugin_api scull_plugin_api;

/* Row-major elements. Only Scull makes these, and they never change but for the elements. */
typedef struct scull_op_tensor {
  void* data;          /* NULL in a rule */
  const int64_t* dims; /* NULL in a dtype rule, where rank and count are -1 */
  int64_t count;
  int32_t rank;
  int32_t dtype;
  const char* place; /* "cpu", "cuda" or another kind of device */
  int32_t device;    /* which one of that kind */
} scull_op_tensor;

/* A single value is a list of one. The type says which list is used; bools are among the ints.
 * Plug-ins make arrays of this struct and the next, so neither will ever grow. */
typedef struct scull_op_attr {
  const char* name;
  int32_t type;
  size_t count;
  const int64_t* ints;
  const double* reals;
  const char* const* strings; /* each ends in a zero byte */
  const size_t* lengths;      /* of the strings; a plug-in may leave it NULL */
} scull_op_attr;

/* For call_op. A slot that takes a list is named once for each tensor. */
typedef struct scull_op_argument {
  const char* slot;
  const scull_op_tensor* tensor;
} scull_op_argument;

/* A rule or a kernel, which returns 0 for success. Predictors may call it on several threads at
 * once. `data` is what was registered with it. */
typedef int (*scull_callback)(const scull_plugin_api* api, scull_call* call, void* data);
typedef int (*scull_loop_body)(int64_t begin, int64_t end, int32_t worker, void* data);
typedef int (*scull_plugin_entry)(const scull_plugin_api* api, scull_plugin* plugin);

/* Slots and attributes are numbered from 0 in the order of their declaration. A function that takes
 * a call and fails returns NULL, or a status other than 0. If the callback then fails too, the run
 * ends with that error. A `place` is a kind of device, and NULL means the kernel's own. */
struct scull_plugin_api {
  /* Of this table, in bytes. A plug-in must not use a member that lies beyond it. The table lives
   * as long as the process, and scull_op_tensor grows only when it does. */
  size_t size;

  /* Declaring. Strings are copied. A mistake is reported after the entry point has returned. */

  void (*add_op)(scull_plugin* plugin, const char* type, const char* doc, uint32_t traits,
                 const char* file, int32_t line);
  /* These describe the op that was added last. */
  void (*add_input)(scull_plugin* plugin, const char* name, uint32_t flags);
  void (*add_output)(scull_plugin* plugin, const char* name, uint32_t flags);
  /* Its value is the default, unless it is required. */
  void (*add_attr)(scull_plugin* plugin, const scull_op_attr* attr, uint32_t flags);
  /* It sees the inputs' dtypes and the attributes, and calls set_output_dtype. */
  void (*set_dtype_rule)(scull_plugin* plugin, scull_callback rule, void* data);
  /* It also sees the inputs' shapes, whenever they have changed, and calls set_output_shape. */
  void (*set_shape_rule)(scull_plugin* plugin, scull_callback rule, void* data);
  /* The output that was added last has `rank` axes, plus those of `input` unless that is NULL. */
  void (*declare_rank)(scull_plugin* plugin, const char* input, int32_t rank);
  /* That output is this written input, as the kernel has left it, unless the kernel sets it. */
  void (*declare_in_place)(scull_plugin* plugin, const char* input);
  /* For an op of any plug-in that uses this table; the first input's dtype picks the kernel.
   * `prepare` runs before the first `compute`, after each change of shape, and maybe more often.
   * `destroy` receives the state of each node that has set one. Those two may be NULL. */
  void (*add_kernel)(scull_plugin* plugin, const char* type, const char* place, int32_t dtype,
                     scull_callback compute, scull_callback prepare, void (*destroy)(void* state),
                     void* data);
  /* Stops the plug-in from loading. Returns 1, for the entry point to return. */
  int (*refuse)(scull_plugin* plugin, const char* message);

  /* In any callback. */

  /* Ends the run with this message once the callback returns. Returns 1, for it to return. */
  int (*fail)(scull_call* call, const char* message);
  /* Why the latest function failed, until another does. */
  const char* (*error)(scull_call* call);
  /* It is lent until the callback returns. */
  const scull_op_attr* (*attr)(scull_call* call, int32_t index);
  /* The number of tensors in a slot, or -1 if there is no such slot. An optional output that is no
   * list counts as 1 even if the program does not want it. */
  int32_t (*input_count)(scull_call* call, int32_t slot);
  int32_t (*output_count)(scull_call* call, int32_t slot);
  /* It is lent until the callback returns. Only `compute` may change its elements, and only those
   * of a written input. */
  const scull_op_tensor* (*input)(scull_call* call, int32_t slot, int32_t index);

  /* In the rules. Kernels are held to the dtypes and ranks, and a pure op's to the shapes too. */

  int (*set_output_dtype)(scull_call* call, int32_t slot, int32_t dtype);
  /* A size of -1 leaves it to the kernel. */
  int (*set_output_shape)(scull_call* call, int32_t slot, int32_t index, int32_t rank,
                          const int64_t* dims);

  /* In `compute`, which must give every required output by one of these. */

  /* On the kernel's place, with elements that are not set. It is lent, as an input is. */
  const scull_op_tensor* (*allocate_output)(scull_call* call, int32_t slot, int32_t index,
                                            int32_t dtype, int32_t rank, const int64_t* dims);
  /* Shares the elements, which must be on the kernel's place or the CPU. */
  int (*set_output)(scull_call* call, int32_t slot, int32_t index, const scull_op_tensor* tensor);

  /* In `prepare` and `compute`. */

  /* One pointer, at first NULL, for each use of the op in each predictor. It is destroyed, and NULL
   * again, whenever the kernel is chosen anew, as it is for another dtype. */
  void** (*state)(scull_call* call);
  /* Whether the input keeps its value from run to run, so that `prepare` may pack it. */
  int (*input_is_constant)(scull_call* call, int32_t slot);
  /* The caller releases what these three and call_op make, and may keep it beyond the call. */
  const scull_op_tensor* (*allocate)(scull_call* call, const char* place, int32_t dtype,
                                     int32_t rank, const int64_t* dims);
  const scull_op_tensor* (*copy)(scull_call* call, const char* place,
                                 const scull_op_tensor* tensor);
  /* The same elements, from the one numbered `first` on, in another shape. With NULL for the call,
   * it works at any time and on any thread. */
  const scull_op_tensor* (*view)(scull_call* call, const scull_op_tensor* tensor, int64_t first,
                                 int32_t rank, const int64_t* dims);
  /* Runs an op as `scull ops` lists it, the built-in one if there are two, and fills in the
   * outputs' tensors, which lie on `place` and share no elements with the inputs. */
  int (*call_op)(scull_call* call, const char* place, const char* type,
                 const scull_op_argument* inputs, size_t input_count, const scull_op_attr* attrs,
                 size_t attr_count, scull_op_argument* outputs, size_t output_count);
  /* Calls `body` on ranges that cover [0, count), with worker < thread_count. `cost` is roughly the
   * nanoseconds that one item takes. Of the functions that take a call, a body may use only
   * `fail`. It returns 0 for success. */
  int (*parallel_for)(scull_call* call, int64_t count, double cost, scull_loop_body body,
                      void* data);
  int32_t (*thread_count)(scull_call* call);
  /* The cudaStream_t on which a CUDA kernel must queue its work. On the CPU it is NULL. */
  void* (*stream)(scull_call* call);

  /* At any time, on any thread. These count the references to a tensor, and ignore NULL. The host
   * may only have lent an input's elements, so copy one to keep it beyond the call. */

  void (*retain)(const scull_op_tensor* tensor);
  void (*release)(const scull_op_tensor* tensor);
};

/* Marks an entry point, which stays in the library even if it is inline. */
#if defined(_MSC_VER)
#define SCULL_PLUGIN_EXPORT __declspec(dllexport)
#elif defined(_WIN32)
#define SCULL_PLUGIN_EXPORT __attribute__((used, dllexport))
#else
#define SCULL_PLUGIN_EXPORT __attribute__((used, visibility("default")))
#endif

/* What a plug-in defines. It declares its ops and kernels, and returns 0. */
SCULL_PLUGIN_EXPORT int scull_plugin_init(const scull_plugin_api* api, scull_plugin* plugin);

/* Calls an entry point that is part of the program itself. This is libscull's own function: it
 * returns 0, or else scull_last_error says why not. */
int scull_add_plugin(scull_plugin_entry entry);

#ifdef __cplusplus
}
#endif

#endif /* SCULL_C_PLUGIN_H_ */
