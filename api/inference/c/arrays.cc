#include "api/inference/c/arrays.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>

#include "api/inference/c/pd_utils.h"

namespace paddle_infer::c_api {
namespace {

template <typename T>
T* Allocated(T* memory) {
  if (!memory) throw std::bad_alloc();
  return memory;
}

// The struct and its elements are one block from malloc. So an old Go binding, which takes a
// PD_Cstr for a plain string and frees it, comes to no harm.
template <typename Array, typename Values, typename Convert = std::identity>
Array* NewArray(const Values& values, Convert convert = {}) {
  using Element = std::remove_cvref_t<decltype(convert(values[0]))>;
  void* block = Allocated(std::malloc(sizeof(Array) + values.size() * sizeof(Element)));
  auto* elements = reinterpret_cast<Element*>(static_cast<Array*>(block) + 1);
  std::ranges::transform(values, elements, convert);
  return new (block) Array{values.size(), values.empty() ? nullptr : elements};
}

template <typename Array, typename Element, typename Destroyer>
void DestroyNested(Array* array, Element* Array::* elements, Destroyer destroy) {
  if (array) std::ranges::for_each(std::span(array->*elements, array->size), destroy);
  std::free(array);
}

}  // namespace

PD_DataType ToC(DataType type) {
  switch (type) {
    case FLOAT32:
      return PD_DATA_FLOAT32;
    case INT32:
      return PD_DATA_INT32;
    case INT64:
      return PD_DATA_INT64;
    case UINT8:
      return PD_DATA_UINT8;
    case INT8:
      return PD_DATA_INT8;
    default:
      return PD_DATA_UNK;
  }
}

PD_Cstr* ToC(const std::string& text) {
  return NewArray<PD_Cstr>(std::span(text.c_str(), text.size() + 1));
}

PD_OneDimArrayInt32* ToC(const std::vector<int32_t>& values) {
  return NewArray<PD_OneDimArrayInt32>(values);
}

PD_OneDimArrayCstr* ToC(const std::vector<std::string>& texts) {
  return NewArray<PD_OneDimArrayCstr>(
      texts, [](const std::string& text) { return Allocated(strdup(text.c_str())); });
}

PD_TwoDimArraySize* ToC(const std::vector<std::vector<size_t>>& lod) {
  return NewArray<PD_TwoDimArraySize>(
      lod, [](const std::vector<size_t>& level) { return NewArray<PD_OneDimArraySize>(level); });
}

PD_IOInfos* ToC(const std::vector<IOInfo>& infos) {
  return NewArray<PD_IOInfos>(infos, [](const IOInfo& info) {
    return new PD_IOInfo{ToC(info.name), NewArray<PD_OneDimArrayInt64>(info.shape), ToC(info.type)};
  });
}

}  // namespace paddle_infer::c_api

using paddle_infer::c_api::DestroyNested;

void PD_OneDimArrayInt32Destroy(PD_OneDimArrayInt32* array) { std::free(array); }
void PD_OneDimArrayInt64Destroy(PD_OneDimArrayInt64* array) { std::free(array); }
void PD_OneDimArraySizeDestroy(PD_OneDimArraySize* array) { std::free(array); }
void PD_CstrDestroy(PD_Cstr* text) { std::free(text); }

void PD_OneDimArrayCstrDestroy(PD_OneDimArrayCstr* array) {
  DestroyNested(array, &PD_OneDimArrayCstr::data, [](char* text) { std::free(text); });
}

void PD_TwoDimArraySizeDestroy(PD_TwoDimArraySize* array) {
  DestroyNested(array, &PD_TwoDimArraySize::data, PD_OneDimArraySizeDestroy);
}

void PD_IOInfoDestroy(PD_IOInfo* info) {
  if (!info) return;
  PD_CstrDestroy(info->name);
  PD_OneDimArrayInt64Destroy(info->shape);
  delete info;
}

void PD_IOInfosDestroy(PD_IOInfos* infos) {
  DestroyNested(infos, &PD_IOInfos::io_info, PD_IOInfoDestroy);
}
