#pragma once

namespace wigner::testing {

/// The GPUs from this number on are busy.
inline constexpr int first_busy_gpu = 1;

/// Stands in for the worker of a sweep. It makes no run, and says that each has finished.
int serve_as_scripted();

}  // namespace wigner::testing
