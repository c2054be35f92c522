#include "kernels/cpu/file/tensor_loader.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <utility>

#include "framework/core/cpu_context.h"
#include "framework/core/huge_page_slab.h"
#include "framework/os/pages.h"
#include "kernels/cpu/file/to_half.h"

namespace scull {
namespace {

constexpr size_t kAlignment = 64;
constexpr size_t Aligned(size_t bytes) {
  return (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

// Consecutive elements of one tensor, and the host memory that they go to.
struct Piece {
  size_t tensor;
  size_t first;
  size_t count;
  char* target;
  bool is_fresh = false;  // the target has never been touched
};

// Fills pieces on all the CPU's threads, converting on the way if asked.
class PieceReader {
 public:
  PieceReader(const ByteSource& source, std::span<const StoredTensor> stored, bool as_fp16)
      : source_(source), stored_(stored), as_fp16_(as_fp16), is_lossy_(stored.size()) {}

  // Threads share the pieces by bytes, so one huge tensor is as parallel as many small ones.
  void Read(std::span<const Piece> pieces) {
    std::vector<size_t> starts = {0};
    for (const Piece& piece : pieces)
      starts.push_back(starts.back() + Aligned(piece.count * Width(piece)));

    constexpr size_t kBlock = 64 << 10;
    constexpr double kNanosecondsPerBlock = 10'000;
    const auto& cpu = static_cast<CPUContext&>(*DeviceContextPool::Instance().Get(CPUPlace()));
    const auto blocks = static_cast<int64_t>((starts.back() + kBlock - 1) / kBlock);
    cpu.ParallelFor(blocks, kNanosecondsPerBlock, [&](int64_t first_block, int64_t end_block, int) {
      const size_t begin = first_block * kBlock;
      const size_t end = end_block * kBlock;
      const auto for_each_part = [&](const auto& visit) {
        size_t i = std::ranges::upper_bound(starts, begin) - starts.begin() - 1;
        for (; i < pieces.size() && starts[i] < end; ++i) {
          const size_t from = (std::max(begin, starts[i]) - starts[i]) / Width(pieces[i]);
          const size_t to = std::min(pieces[i].count, (end - starts[i]) / Width(pieces[i]));
          if (from < to) visit(pieces[i], from, to);
        }
      };
      // Parts that lie close together in the file share a hint.
      uint64_t low = 0, high = 0;
      for_each_part([&](const Piece& piece, size_t from, size_t to) {
        if (const uint64_t start = OffsetOf(piece, from); start < high || start > high + kBlock) {
          source_.WillRead(low, high - low);
          low = start;
        }
        high = OffsetOf(piece, to);
      });
      source_.WillRead(low, high - low);

      ByteCursor cursor(source_);
      std::vector<char> scratch;
      for_each_part([&](const Piece& piece, size_t from, size_t to) {
        ReadPart(piece, from, to, cursor, scratch);
      });
    });
  }

  bool is_lossy(size_t tensor) const { return is_lossy_[tensor]; }

 private:
  size_t Width(const Piece& piece) const { return SizeOf(stored_[piece.tensor].tensor.dtype()); }
  uint64_t OffsetOf(const Piece& piece, size_t element) const {
    return stored_[piece.tensor].offset + (piece.first + element) * Width(piece);
  }

  void ReadPart(const Piece& piece, size_t from, size_t to, ByteCursor& cursor,
                std::vector<char>& scratch) {
    const DataType dtype = stored_[piece.tensor].tensor.dtype();
    const size_t width = SizeOf(dtype);
    const bool converts = as_fp16_ && dtype != DataType::kFloat16;
    const size_t target_width = converts ? sizeof(float16) : width;
    cursor.Seek(OffsetOf(piece, from));

    // Small enough to stay in the cache from one step to the next.
    constexpr size_t kChunkBytes = 256 << 10;
    while (from < to) {
      const size_t count = std::min(to - from, kChunkBytes / width);
      char* target = piece.target + from * target_width;
      if (piece.is_fresh) Prefault(target, count * target_width);
      if (converts) scratch.resize(std::max(scratch.size(), count * width));
      char* raw = converts ? scratch.data() : target;
      cursor.ReadSome(raw, count * width);
      if (dtype == DataType::kBool) NormalizeBools(raw, count);
      if (converts && !ToHalf(dtype, raw, count, reinterpret_cast<float16*>(target))) {
        is_lossy_[piece.tensor] = true;
      }
      from += count;
    }
  }

  const ByteSource& source_;
  std::span<const StoredTensor> stored_;
  bool as_fp16_;
  std::vector<std::atomic<bool>> is_lossy_;
};

void ShareMappedBytes(const ByteSource& source, std::span<const StoredTensor> stored,
                      std::span<DenseTensor> tensors) {
  const std::shared_ptr<Buffer> whole = source.Map();
  for (size_t i = 0; whole && i < tensors.size(); ++i) {
    const DataType dtype = tensors[i].dtype();
    char* start = static_cast<char*>(whole->data) + stored[i].offset;
    const bool is_aligned = reinterpret_cast<uintptr_t>(start) % SizeOf(dtype) == 0;
    if (!is_aligned || dtype != stored[i].tensor.dtype() || dtype == DataType::kBool) continue;
    tensors[i].ResetBuffer(
        std::make_shared<Buffer>(Buffer{start, tensors[i].bytes(), CPUPlace(), whole}));
  }
}

void FillOnHost(const DeviceContext& cpu, PieceReader& reader, std::span<DenseTensor> tensors) {
  size_t total = 0;
  for (const DenseTensor& tensor : tensors)
    total += tensor.initialized() ? 0 : Aligned(tensor.bytes());
  std::optional<HugePageSlab> slab;
  if (total >= HugePageSlab::kWorthwhile) slab.emplace(total);

  std::vector<Piece> pieces;
  for (size_t i = 0; i < tensors.size(); ++i) {
    DenseTensor& tensor = tensors[i];
    if (tensor.initialized()) continue;
    tensor.ResetBuffer(slab ? slab->Take(Aligned(tensor.bytes())) : cpu.NewBuffer(tensor.bytes()));
    pieces.push_back({i, 0, static_cast<size_t>(tensor.numel()),
                      static_cast<char*>(tensor.buffer()->data), true});
  }
  reader.Read(pieces);
}

// A staging buffer, and the copies out of it that may not be over.
struct Stage {
  ~Stage() {
    try {
      Wait();
    } catch (const Error&) {  // already unwinding from the device's first failure
    }
  }
  void Wait() {
    if (fence) std::exchange(fence, nullptr)->Wait();
  }

  std::shared_ptr<Buffer> buffer;
  std::unique_ptr<Fence> fence;  // of the last copy: they run in order
};

void StreamToDevice(const DeviceContext& device, PieceReader& reader,
                    std::span<DenseTensor> tensors) {
  constexpr size_t kMostStageBytes = 4 << 20;
  size_t total = 0;
  for (DenseTensor& tensor : tensors) {
    tensor.ResetBuffer(device.NewBuffer(tensor.bytes()));
    total += Aligned(tensor.bytes());
  }
  const size_t stage_bytes = std::min(total, kMostStageBytes);

  std::array<Stage, 3> stages;
  size_t next = 0;  // the tensor, and how many of its elements have gone
  size_t sent = 0;
  for (size_t turn = 0; total > 0 && next < tensors.size(); ++turn) {
    Stage& stage = stages[turn % stages.size()];
    stage.Wait();
    if (!stage.buffer) stage.buffer = device.NewStagingBuffer(stage_bytes);

    std::vector<Piece> pieces;
    for (size_t used = 0; used < stage_bytes && next < tensors.size();) {
      const size_t width = SizeOf(tensors[next].dtype());
      const size_t left = tensors[next].numel() - sent;
      const size_t count = std::min(left, (stage_bytes - used) / width);
      if (count > 0)
        pieces.push_back({next, sent, count, static_cast<char*>(stage.buffer->data) + used});
      used += Aligned(count * width);
      sent = count < left ? sent + count : 0;
      if (count == left) ++next;
    }
    reader.Read(pieces);
    for (const Piece& piece : pieces) {
      const DenseTensor& tensor = tensors[piece.tensor];
      const size_t width = SizeOf(tensor.dtype());
      stage.fence = device.Upload(static_cast<char*>(tensor.buffer()->data) + piece.first * width,
                                  piece.target, piece.count * width);
    }
  }
  for (Stage& stage : stages) stage.Wait();
}

}  // namespace

std::vector<DenseTensor> LoadTensors(const DeviceContext& device, const ByteSource& source,
                                     std::span<const StoredTensor> stored,
                                     std::span<const std::string> names,
                                     const LoadOptions& options) {
  std::vector<DenseTensor> tensors;
  tensors.reserve(stored.size());
  for (size_t i = 0; i < stored.size(); ++i) {
    tensors.push_back(stored[i].tensor);
    if (!options.as_fp16) continue;
    EnforceConvertsToHalf(names[i], tensors[i].dtype());
    tensors[i].set_dtype(DataType::kFloat16);
  }
  PieceReader reader(source, stored, options.as_fp16);
  if (device.place().is_cpu()) {
    if (options.map) ShareMappedBytes(source, stored, tensors);
    FillOnHost(device, reader, tensors);
  } else {
    StreamToDevice(device, reader, tensors);
  }
  for (size_t i = 0; i < stored.size(); ++i) {
    if (reader.is_lossy(i)) WarnOfLossInHalf(names[i], stored[i].tensor.dtype());
  }
  return tensors;
}

}  // namespace scull
