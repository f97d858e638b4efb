#pragma once

#include <omp.h>

#include "core/grid.hpp"

namespace wigner {

/// The threads worth waking for a single pass over so many cells. A loop waits for all its threads,
/// which takes milliseconds if another process has one of their cores.
inline int threads_for(Index cells) {
  constexpr Index fewest_cells_for_threads = 1 << 16;
  return cells < fewest_cells_for_threads ? 1 : omp_get_max_threads();
}

/// One object for each OpenMP thread. They are made ahead, since no exception may leave a thread.
template <class Make>
auto for_each_thread(Make make, int threads = omp_get_max_threads()) {
  std::vector<decltype(make())> objects;
  objects.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) objects.push_back(make());
  return objects;
}

/// Calls work(item) for each item below `count`, on any thread, so each writes its own results.
template <class Work>
void parallel_for(Index count, Work work, int threads = omp_get_max_threads()) {
  if (threads == 1) {  // Even a team of one takes microseconds to form.
    for (Index item = 0; item < count; ++item) work(item);
    return;
  }
#pragma omp parallel for schedule(guided) num_threads(threads)
  for (Index item = 0; item < count; ++item) work(item);
}

/// Likewise work(item, workspace), on one thread for each of `for_each_thread`'s objects.
template <class Workspace, class Work>
void parallel_for(Index count, std::vector<Workspace>& workspaces, Work work) {
  const bool is_alone = workspaces.size() == 1;
  parallel_for(
      count, [&](Index item) { work(item, workspaces.at(is_alone ? 0 : omp_get_thread_num())); },
      static_cast<int>(workspaces.size()));
}

}  // namespace wigner
