#pragma once

#include <omp.h>

#include <functional>

#include "core/grid.hpp"

namespace wigner {

/// The threads worth waking for a single pass over so many cells.
inline int threads_for(Index cells) {
  constexpr Index fewest_cells_for_threads = 1 << 16;
  return cells < fewest_cells_for_threads ? 1 : omp_get_max_threads();
}

/// One object for each thread. They are made ahead, since no exception may leave a thread.
template <class Make>
auto for_each_thread(Make make, int threads = omp_get_max_threads()) {
  std::vector<decltype(make())> objects;
  objects.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) objects.push_back(make());
  return objects;
}

/// Calls work(first, end) for runs of items that cover `count`, on up to this many threads.
void share_out(Index count, int threads, const std::function<void(Index, Index)>& work);

/// Within that, from 0 to `threads` - 1.
int thread_number();

/// Ends the helpers of the calling thread, as before a fork. They start again when needed.
void end_threads();

/// Calls work(item) for each item below `count`, on any thread, so each writes its own results.
template <class Work>
void parallel_for(Index count, Work work, int threads = omp_get_max_threads()) {
  const auto work_on = [&](Index first, Index end) {
    for (Index item = first; item < end; ++item) work(item);
  };
  threads == 1 || count < 2 ? work_on(0, count) : share_out(count, threads, work_on);
}

/// Likewise work(item, workspace), on one thread for each of `for_each_thread`'s objects.
template <class Workspace, class Work>
void parallel_for(Index count, std::vector<Workspace>& workspaces, Work work) {
  const bool is_alone = workspaces.size() == 1;
  parallel_for(
      count, [&](Index item) { work(item, workspaces.at(is_alone ? 0 : thread_number())); },
      static_cast<int>(workspaces.size()));
}

}  // namespace wigner
