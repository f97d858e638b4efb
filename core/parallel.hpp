#pragma once

#include <omp.h>

#include <vector>

#include "core/grid.hpp"

namespace wigner {

/// One object for each OpenMP thread. They are made ahead, since no exception may leave a thread.
template <class Make>
auto for_each_thread(Make make) {
  std::vector<decltype(make())> objects;
  objects.reserve(omp_get_max_threads());
  for (int thread = 0; thread < omp_get_max_threads(); ++thread) objects.push_back(make());
  return objects;
}

/// Calls work(item) for each item below `count`. Items go to threads in no fixed way, so each must
/// write results of its own.
template <class Work>
void parallel_for(Index count, Work work) {
#pragma omp parallel for schedule(guided)
  for (Index item = 0; item < count; ++item) work(item);
}

/// Likewise work(item, workspace), with the one of `for_each_thread`'s objects that is its
/// thread's.
template <class Workspace, class Work>
void parallel_for(Index count, std::vector<Workspace>& workspaces, Work work) {
  parallel_for(count, [&](Index item) { work(item, workspaces.at(omp_get_thread_num())); });
}

}  // namespace wigner
