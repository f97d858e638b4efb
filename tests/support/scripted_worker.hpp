#pragma once

namespace wigner::testing {

/// There run 2 ends the worker. With no GPU at all, the worker is the real one.
inline constexpr int crashing_gpu = -1;

/// The GPUs from this number on are busy.
inline constexpr int first_busy_gpu = 1;

/// Stands in for the worker of a sweep. It makes no run, and says that each has finished.
int serve_as_scripted();

}  // namespace wigner::testing
