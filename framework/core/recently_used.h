#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace scull {

// A map that makes room for a new key by dropping the one that has gone unused longest.
template <typename Key, typename Value>
class RecentlyUsed {
 public:
  explicit RecentlyUsed(size_t capacity) : capacity_(capacity) {}

  // The key's value, which `make()` gives if there is none.
  template <typename Make>
  Value& Get(const Key& key, const Make& make) {
    auto found = entries_.find(key);
    if (found == entries_.end()) {
      const auto last_use = [](const auto& entry) { return entry.second.last_use; };
      if (size() == capacity_) entries_.erase(std::ranges::min_element(entries_, {}, last_use));
      found = entries_.emplace(key, Entry{make()}).first;
    }
    found->second.last_use = ++uses_;
    return found->second.value;
  }

  size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    Value value;
    uint64_t last_use = 0;
  };

  size_t capacity_;
  uint64_t uses_ = 0;
  std::map<Key, Entry> entries_;
};

}  // namespace scull
