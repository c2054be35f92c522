#pragma once

#include <cstddef>
#include <vector>

#include "framework/registry/op_builder.h"

namespace scull {

// The number that fills a tensor: `str_value` if there is one, since a float cannot hold every
// integer, and otherwise `value`.
struct SCULL_API FillSpec {
  explicit FillSpec(const ExecutionContext& context);
  Scalar value;
};

// Writes a number as one element of `dtype`.
void StoreElement(Scalar value, DataType dtype, void* element);

// Declares the attributes in which an op may list the elements of a tensor.
void ListsElements(OpBuilder& op);

// Those elements, as the bytes of a tensor of `dtype`.
std::vector<std::byte> ListedElements(const ExecutionContext& context, DataType dtype);

struct SCULL_API AssignValueSpec {
  explicit AssignValueSpec(const ExecutionContext& context);
  std::vector<std::byte> bytes;
};

// The positions in a matrix that lie on diagonal `offset` or to one side of it.
struct TriangleSpec {
  explicit TriangleSpec(const ExecutionContext& context);
  int64_t rows;
  int64_t columns;
  int64_t offset;
  bool is_lower;
  int64_t count = 0;
};

// The only element of a tensor on the CPU.
SCULL_API Scalar OnlyElement(const DenseTensor& tensor);

// Out has the attribute `shape`.
void ShapeFromAttr(InferShapeContext& context);
// Declares an Out that has it with one size taken from Input.
void OfBatchSize(OpBuilder& op);

}  // namespace scull
