// A loop of OpenMP ends at a barrier, so it waits for a thread that another program keeps from its
// core, and that takes milliseconds. Here a loop waits only for items that have been begun.
// OpenMP still says how many threads there are, and where they are bound.

#include "core/parallel.hpp"

#include <atomic>
#include <list>
#include <memory>
#include <thread>
#include <utility>

#include "support/host.hpp"
#include "support/stopwatch.hpp"

namespace wigner {
namespace {

thread_local int own_number = 0;
thread_local bool is_in_a_loop = false;

/// It spins for about as long as waking up would take.
void wait_for_change(const std::atomic<int>& value, int old) {
  constexpr double seconds_to_spin = 30e-6;
  for (const Stopwatch spinning; spinning.seconds() < seconds_to_spin;) {
    if (value != old) return;
  }
  value.wait(old);
}

/// A thread and its helpers.
class Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() {
    is_ending_ = true;
    wake_helpers();
  }

  void run(Index count, int threads, const std::function<void(Index, Index)>& work) {
    constexpr Index parts_for_a_thread = 8;
    for (auto number = static_cast<int>(helpers_.size()) + 1; number < threads; ++number)
      helpers_.emplace_back(&Team::help, this, number, threads);
    work_ = &work;
    count_ = count;
    parts_ = std::min(count, parts_for_a_thread * threads);
    unfinished_ = static_cast<int>(parts_);
    offer_ = Offer{static_cast<int>(parts_), threads};
    wake_helpers();
    is_in_a_loop = true;
    take_parts();
    is_in_a_loop = false;
    for (int left = unfinished_; left > 0; left = unfinished_) wait_for_change(unfinished_, left);
  }

 private:
  /// Whoever takes a part holds the loop open, and only then reads what it is about.
  struct alignas(2 * sizeof(int)) Offer {
    int parts;
    int threads;
  };

  void wake_helpers() {
    ++loops_;
    loops_.notify_all();
  }

  void take_parts() noexcept {
    int taken = 0;
    for (Offer seen = offer_; seen.parts > 0 && own_number < seen.threads;) {
      if (!offer_.compare_exchange_weak(seen, {seen.parts - 1, seen.threads})) continue;
      const Index part = parts_ - seen.parts;
      (*work_)(part* count_ / parts_, (part + 1) * count_ / parts_);
      ++taken;
      seen = offer_;
    }
    if (taken > 0 && unfinished_.fetch_sub(taken) == taken) unfinished_.notify_one();
  }

  void help(int number, int threads) {
    own_number = number;
    is_in_a_loop = true;
    bind_to_place(number, threads);
    for (int seen = loops_; !is_ending_; seen = loops_) {
      take_parts();
      wait_for_change(loops_, seen);
    }
  }

  const std::function<void(Index, Index)>* work_ = nullptr;
  Index count_ = 0;
  Index parts_ = 0;
  std::atomic<Offer> offer_;
  std::atomic<int> unfinished_ = 0;
  std::atomic<int> loops_ = 0;
  std::atomic<bool> is_ending_ = false;
  std::list<std::jthread> helpers_;
};

thread_local std::unique_ptr<Team> team;

}  // namespace

void share_out(Index count, int threads, const std::function<void(Index, Index)>& work) {
  if (is_in_a_loop) {
    const int outer_number = std::exchange(own_number, 0);
    work(0, count);
    own_number = outer_number;
    return;
  }
  if (!team) team = std::make_unique<Team>();
  team->run(count, threads, work);
}

int thread_number() { return own_number; }

void end_threads() { team.reset(); }

}  // namespace wigner
