#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

namespace paddle {

// A list of the names of Paddle's passes. It starts empty and is only a hint: Scull runs its own.
class PaddlePassBuilder {
 public:
  const std::vector<std::string>& AllPasses() const { return passes_; }
  void SetPasses(std::initializer_list<std::string> passes) { passes_ = passes; }
  void AppendPass(const std::string& pass) { passes_.push_back(pass); }
  void ClearPasses() { passes_.clear(); }
  void DeletePass(const std::string& pass) {
    passes_.erase(std::remove(passes_.begin(), passes_.end(), pass), passes_.end());
  }

  // Programs count on the length of Paddle's list, so a position past the end is no error.
  void InsertPass(size_t index, const std::string& pass) {
    passes_.insert(passes_.begin() + std::min(index, passes_.size()), pass);
  }
  void DeletePass(size_t index) {
    if (index < passes_.size()) passes_.erase(passes_.begin() + index);
  }
  size_t GetPassIndex(const std::string& pass) const {
    const auto found = std::find(passes_.begin(), passes_.end(), pass);
    return found == passes_.end() ? static_cast<size_t>(-1) : found - passes_.begin();
  }

  void AppendAnalysisPass(const std::string&) {}
  void TurnOnDebug() {}
  std::string DebugString() const {
    std::string text = "Passes to apply:\n";
    for (const std::string& pass : passes_) text += "  - " + pass + "\n";
    return text;
  }

 private:
  std::vector<std::string> passes_;
};

class PassStrategy : public PaddlePassBuilder {};

}  // namespace paddle
