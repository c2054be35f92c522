/* Scull's C interface, for any language that can call C.
 *
 * A function that can fail returns SCULL_OK or another status, and scull_last_error then says why.
 * No exception leaves any of them. One thread may use a predictor at a time. */
#ifndef SCULL_C_SCULL_H_
#define SCULL_C_SCULL_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Other statuses are numbered as gRPC's are: 3 is an invalid argument, 5 is not found. */
enum { SCULL_OK = 0, SCULL_CANCELLED = 1, SCULL_DEADLINE_EXCEEDED = 4 };

/* Element types, numbered as in Paddle's files. */
enum {
  SCULL_BOOL = 0,
  SCULL_INT16 = 1,
  SCULL_INT32 = 2,
  SCULL_INT64 = 3,
  SCULL_FLOAT16 = 4,
  SCULL_FLOAT32 = 5,
  SCULL_FLOAT64 = 6,
  SCULL_UINT8 = 20,
  SCULL_INT8 = 21,
  SCULL_BFLOAT16 = 22,
  SCULL_COMPLEX64 = 23, /* each element is its real part, and then its imaginary part */
  SCULL_COMPLEX128 = 24
};

typedef struct scull_predictor scull_predictor;

/* A view of row-major elements in host memory. */
typedef struct scull_tensor {
  int32_t dtype;
  int32_t rank;
  const int64_t* dims;
  const void* data;
  size_t bytes;
} scull_tensor;

/* Set `size` to sizeof(scull_options), so that later releases can add members. Every other member
 * has its default while it is zero. */
typedef struct scull_options {
  size_t size;
  const char* device;
  int32_t threads;
  /* The limits on what a model may ask for. */
  int32_t max_block_depth;
  int64_t max_loop_passes;
  int64_t max_activation_bytes;
  int64_t max_rank;
  int64_t precision; /* on a GPU, SCULL_FLOAT16 asks for half precision */
} scull_options;

const char* scull_version(void);
/* The message of this thread's last failure, valid until its next one. */
const char* scull_last_error(void);
int scull_load_plugin(const char* path);

/* `model` is a folder, a program file or a path prefix. `device` is NULL, "cpu", "cuda" or
 * "cuda:N". `threads` of 0 is one for each core. */
int scull_predictor_open(const char* model, const char* device, int threads,
                         scull_predictor** result);
/* From the bytes of a program file and of a weights file, which are not kept. */
int scull_predictor_from_memory(const void* program, size_t program_bytes, const void* weights,
                                size_t weight_bytes, const char* device, int threads,
                                scull_predictor** result);
/* The same two with options, which may be NULL. */
int scull_predictor_open_with(const char* model, const scull_options* options,
                              scull_predictor** result);
int scull_predictor_from_memory_with(const void* program, size_t program_bytes, const void* weights,
                                     size_t weight_bytes, const scull_options* options,
                                     scull_predictor** result);
/* Shares the weights, and may run beside the original. */
int scull_predictor_clone(const scull_predictor* predictor, scull_predictor** result);
void scull_predictor_free(scull_predictor* predictor);

/* A name lives as long as the predictor, and is NULL for an index out of range. */
int scull_predictor_input_count(const scull_predictor* predictor);
int scull_predictor_output_count(const scull_predictor* predictor);
const char* scull_predictor_input_name(const scull_predictor* predictor, int index);
const char* scull_predictor_output_name(const scull_predictor* predictor, int index);

/* Copies the tensor, which stays the input until it is set again. */
int scull_predictor_set_input(scull_predictor* predictor, const char* name,
                              const scull_tensor* tensor);
/* Adds a level of sequence offsets, such as 0, 4, 9, to an input that has been set. */
int scull_predictor_add_input_lod(scull_predictor* predictor, const char* name,
                                  const size_t* offsets, size_t count);

int scull_predictor_run(scull_predictor* predictor);

/* These end a run before its next op or loop pass, and the predictor stays usable. Any thread or
 * signal handler may cancel, which does nothing between runs. A limit of 0 seconds is none. */
void scull_predictor_cancel(scull_predictor* predictor);
int scull_predictor_set_time_limit(scull_predictor* predictor, double seconds);

/* Makes the random ops of later runs repeatable. Each later clone gets a seed from this one. */
int scull_predictor_set_seed(scull_predictor* predictor, uint64_t seed);

/* These give back the memory of activations: always, or if it is over twice what runs keep needing.
 */
int scull_predictor_shrink_memory(scull_predictor* predictor);
int scull_predictor_trim_memory(scull_predictor* predictor);

/* The views are valid until the next run. A level that the output lacks has a count of 0. */
int scull_predictor_output(const scull_predictor* predictor, int index, scull_tensor* result);
int scull_predictor_output_lod(const scull_predictor* predictor, int index, int level,
                               const size_t** offsets, size_t* count);

#ifdef __cplusplus
}
#endif

#endif /* SCULL_C_SCULL_H_ */
