#include "kernels/common/strided.h"

#include <cstring>

#include "kernels/common/complex.h"

namespace scull {
namespace {

struct Word128 {
  uint64_t halves[2];
};

struct alignas(16) AlignedWord128 : Word128 {};

template <typename Word>
struct CopyWord {
  SCULL_DEVICE void operator()(int64_t, const Offsets<2>& at) const {
    target[at[1]] = source[at[0]];
  }
  const Word* source;
  Word* target;
};

// Rows of a few floats are common, and a call would cost more than their copying.
struct CopyShortRow {
  SCULL_DEVICE void operator()(int64_t, const Offsets<2>& at) const {
    const char* from = source + at[0] * size;
    char* to = target + at[1] * size;
    const int64_t length = bytes;
    for (int64_t i = 0; i + 16 <= length; i += 16) memcpy(to + i, from + i, 16);
    if (length % 16 != 0) memcpy(to + length - 8, from + length - 8, 8);
  }
  const char* source;
  char* target;
  int64_t size, bytes;
};

template <typename Word>
struct FillWord {
  SCULL_DEVICE void operator()(int64_t i) const { target[i] = word; }
  Word* target;
  Word word;
};

template <typename Visitor>
void VisitWord(size_t size, const Visitor& visit) {
  switch (size) {
    case 1:
      return visit(uint8_t());
    case 2:
      return visit(uint16_t());
    case 4:
      return visit(uint32_t());
    case 8:
      return visit(uint64_t());
    default:
      return visit(Word128());
  }
}

// A device's thread moves 16 bytes as fast as one element. Returns false if the rows do not allow.
template <typename Context>
bool CopyWideWords(const Context& ctx, StridedSpace<2> space, int64_t size, const char* input,
                   char* output) {
  using Word = AlignedWord128;
  const int64_t each = std::max<int64_t>(sizeof(Word) / size, 1);
  const auto divide = [&](int64_t& count) {
    return std::exchange(count, count / each) % each == 0;
  };
  const int last = space.dims.size() - 1;
  bool fits =
      divide(space.dims[last]) &&
      (reinterpret_cast<uintptr_t>(input) | reinterpret_cast<uintptr_t>(output)) % sizeof(Word) ==
          0;
  for (int axis = 0; axis < last; ++axis) {
    fits &= divide(space.strides[0][axis]) && divide(space.strides[1][axis]);
  }
  const CopyWord<Word> copy{reinterpret_cast<const Word*>(input), reinterpret_cast<Word*>(output)};
  if (fits) LaunchStrided(ctx, space, copy);
  return fits;
}

}  // namespace

void CopyStrided(const PlaceContext& ctx, const DDim& dims, const DenseTensor& source,
                 const Window& from, DenseTensor* target, const Window& to) {
  SCULL_ENFORCE_EQ(source.dtype(), target->dtype(), "dtype of an input");
  if (dims.Product() == 0) return;
  const auto size = static_cast<int64_t>(SizeOf(source.dtype()));
  const char* input = static_cast<const char*>(source.raw_data()) + from.first * size;
  char* output = static_cast<char*>(ctx.Alloc(target)) + to.first * size;
  const StridedSpace<2> space(dims, {from.strides, to.strides});

  const int last = space.dims.size() - 1;
  const int64_t row = space.dims[last];
  const bool has_rows = space.strides[0][last] == 1 && space.strides[1][last] == 1;
  if (has_rows && last == 0) return ctx.Copy(output, input, row * size);
  if constexpr (kIsCpu<PlaceContext>) {
    if (has_rows && row * size <= 192 && row * size % 8 == 0) {
      const StridedSpace<2> rows(space.dims.Slice(0, last), {space.strides[0].Slice(0, last),
                                                             space.strides[1].Slice(0, last)});
      return LaunchStrided(ctx, rows, CopyShortRow{input, output, size, row * size});
    }
  }
  if (kIsCpu<PlaceContext> && has_rows && row * size >= 32) {
    const auto copy_row = [=] SCULL_DEVICE(int64_t i) {
      const Offsets<2> at = space.At(i * row);
      memcpy(output + at[1] * size, input + at[0] * size, row * size);
    };
    return ctx.Launch(space.dims.Product(0, last), copy_row,
                      10 + static_cast<double>(row * size) / 16);
  }
  if constexpr (!kIsCpu<PlaceContext>) {
    if (has_rows && CopyWideWords(ctx, space, size, input, output)) return;
  }
  VisitWord(size, [&]<typename Word>(Word) {
    LaunchStrided(
        ctx, space,
        CopyWord<Word>{reinterpret_cast<const Word*>(input), reinterpret_cast<Word*>(output)});
  });
}

void Fill(const PlaceContext& ctx, DenseTensor* tensor, Scalar value) {
  Word128 bits{};
  VisitElementType(tensor->dtype(), [&]<typename T>(T) {
    const T element = ElementFrom<T>(value);
    std::memcpy(&bits, &element, sizeof element);
  });
  VisitWord(SizeOf(tensor->dtype()), [&]<typename Word>(Word word) {
    std::memcpy(&word, &bits, sizeof word);
    ctx.Launch(tensor->numel(), FillWord<Word>{static_cast<Word*>(ctx.Alloc(tensor)), word}, 0.2);
  });
}

}  // namespace scull
