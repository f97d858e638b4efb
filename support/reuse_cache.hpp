#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <string>
#include <utility>

namespace wigner {

/// Keeps values that are slow to make from one run to the next. Each has one user at a time.
template <class Value>
class ReuseCache {
 public:
  explicit ReuseCache(std::ptrdiff_t most_idle) : most_idle_(most_idle) {}

  [[nodiscard]] bool has(const std::string& key) const {
    return std::ranges::count(entries_, key, &Entry::key) > 0;
  }

  /// An idle value of this key, or else a new one.
  std::shared_ptr<Value> acquire(std::string key, auto make) {
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return is_idle(entry) && entry.key == key; });
    if (found != entries_.end()) {
      entries_.splice(entries_.end(), entries_, found);
    } else {
      while (std::ranges::count_if(entries_, is_idle) > most_idle_) {
        entries_.erase(std::ranges::find_if(entries_, is_idle));
      }
      entries_.push_back({std::move(key), make()});
    }
    return entries_.back().value;
  }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<Value> value;
  };

  static bool is_idle(const Entry& entry) { return entry.value.use_count() == 1; }

  std::ptrdiff_t most_idle_;
  std::list<Entry> entries_;  ///< The one that was used longest ago comes first.
};

}  // namespace wigner
