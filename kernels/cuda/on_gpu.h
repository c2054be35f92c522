#pragma once

namespace scull::detail {

// Makes a GPU current for a while. It is for destructors, which any thread may run at any time, and
// which must leave it as it was.
class OnGpu {
 public:
  explicit OnGpu(int gpu);
  OnGpu(const OnGpu&) = delete;
  OnGpu& operator=(const OnGpu&) = delete;
  ~OnGpu();

 private:
  int device_ = 0;
  bool is_retained_ = false;
  bool is_pushed_ = false;
};

}  // namespace scull::detail
