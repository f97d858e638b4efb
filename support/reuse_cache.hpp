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
  /// It keeps about this many idle values, and this many of the bytes that `acquire` is told of.
  explicit ReuseCache(std::ptrdiff_t most_idle, std::size_t most_idle_bytes = 0)
      : most_idle_(most_idle), most_idle_bytes_(most_idle_bytes) {}

  [[nodiscard]] bool has(const std::string& key) const {
    return std::ranges::count(entries_, key, &Entry::key) > 0;
  }

  /// An idle value of this key, or else a new one.
  std::shared_ptr<Value> acquire(std::string key, auto make, std::size_t bytes = 0) {
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return is_idle(entry) && entry.key == key; });
    if (found != entries_.end()) {
      entries_.splice(entries_.end(), entries_, found);
    } else {
      while (std::ranges::count_if(entries_, is_idle) > most_idle_ ||
             idle_bytes() > most_idle_bytes_) {
        entries_.erase(std::ranges::find_if(entries_, is_idle));
      }
      entries_.push_back({std::move(key), make(), bytes});
    }
    return entries_.back().value;
  }

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<Value> value;
    std::size_t bytes;
  };

  static bool is_idle(const Entry& entry) { return entry.value.use_count() == 1; }

  [[nodiscard]] std::size_t idle_bytes() const {
    std::size_t bytes = 0;
    for (const Entry& entry : entries_) bytes += is_idle(entry) ? entry.bytes : 0;
    return bytes;
  }

  std::ptrdiff_t most_idle_;
  std::size_t most_idle_bytes_;
  std::list<Entry> entries_;  ///< The one that was used longest ago comes first.
};

}  // namespace wigner
