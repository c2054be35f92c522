#include "api/inference/c/tensor.h"

#include "api/inference/c/arrays.h"

using namespace paddle_infer::c_api;
using paddle_infer::PlaceType;
using paddle_infer::Tensor;

namespace {

Tensor& TensorOf(PD_Tensor* tensor) { return *Required(tensor, "tensor")->tensor; }

template <typename T>
std::vector<T> ToVector(const T* first, size_t count, const char* name) {
  return count == 0 ? std::vector<T>() : std::vector<T>(Required(first, name), first + count);
}

// The caller may not notice a failure, so the next run must: it accepts no input of unknown size.
template <typename Body>
void ChangeInput(PD_Tensor* tensor, const Body& body, const char* function = __builtin_FUNCTION()) {
  if (Attempt(body, function) || !tensor) return;
  try {
    tensor->tensor->Reshape({-1});
  } catch (...) {  // it is an output, or another thread is running: nothing has changed
  }
}

}  // namespace

void PD_TensorDestroy(PD_Tensor* tensor) { delete tensor; }

const char* PD_TensorGetName(PD_Tensor* tensor) {
  return Guarded("", [&] { return TensorOf(tensor).name().c_str(); });
}

PD_DataType PD_TensorGetDataType(PD_Tensor* tensor) {
  return Guarded<PD_DataType>(PD_DATA_UNK, [&] { return ToC(TensorOf(tensor).type()); });
}

void PD_TensorReshape(PD_Tensor* tensor, size_t rank, int32_t* shape) {
  ChangeInput(tensor, [&] { TensorOf(tensor).Reshape(ToVector(shape, rank, "shape")); });
}

PD_OneDimArrayInt32* PD_TensorGetShape(PD_Tensor* tensor) {
  return Give([&] { return TensorOf(tensor).shape(); });
}

void PD_TensorSetLod(PD_Tensor* tensor, PD_TwoDimArraySize* lod) {
  ChangeInput(tensor, [&] {
    std::vector<std::vector<size_t>> levels;
    for (size_t i = 0; lod && i < lod->size; ++i) {
      const PD_OneDimArraySize& level = *Required(Required(lod->data, "lod")[i], "level");
      levels.push_back(ToVector(level.data, level.size, "offsets"));
    }
    TensorOf(tensor).SetLoD(levels);
  });
}

PD_TwoDimArraySize* PD_TensorGetLod(PD_Tensor* tensor) {
  return Give([&] { return TensorOf(tensor).lod(); });
}

// The C and C++ numbers of the CPU and the GPU are the same.
#define SCULL_PD_ELEMENT_ACCESS(Name, T)                                                         \
  void PD_TensorCopyFromCpu##Name(PD_Tensor* tensor, const T* source) {                          \
    ChangeInput(tensor, [&] { TensorOf(tensor).CopyFromCpu(source); });                          \
  }                                                                                              \
  void PD_TensorCopyToCpu##Name(PD_Tensor* tensor, T* target) {                                  \
    Attempt([&] { TensorOf(tensor).CopyToCpu(target); });                                        \
  }                                                                                              \
  T* PD_TensorMutableData##Name(PD_Tensor* tensor, PD_PlaceType place) {                         \
    T* elements = nullptr;                                                                       \
    ChangeInput(tensor, [&] { elements = TensorOf(tensor).mutable_data<T>(PlaceType{place}); }); \
    return elements;                                                                             \
  }                                                                                              \
  T* PD_TensorData##Name(PD_Tensor* tensor, PD_PlaceType* place, int32_t* size) {                \
    PlaceType where = PlaceType::kUNK;                                                           \
    if (size) *size = 0;                                                                         \
    T* elements = Guarded<T*>(nullptr, [&] { return TensorOf(tensor).data<T>(&where, size); });  \
    if (place) *place = static_cast<PD_PlaceType>(where);                                        \
    return elements;                                                                             \
  }

SCULL_PD_ELEMENT_ACCESS(Float, float)
SCULL_PD_ELEMENT_ACCESS(Int64, int64_t)
SCULL_PD_ELEMENT_ACCESS(Int32, int32_t)
SCULL_PD_ELEMENT_ACCESS(Uint8, uint8_t)
SCULL_PD_ELEMENT_ACCESS(Int8, int8_t)
