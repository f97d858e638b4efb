#pragma once

#include <functional>
#include <optional>
#include <string>

namespace wigner {

/// The result of `work` in a process of its own, for a library that bad input can crash or send
/// into an endless loop. Empty if it throws, crashes or computes for seconds.
/// No other thread may be inside that library meanwhile. Calls from within `work` share its
/// process and its fate.
std::optional<std::string> in_child_process(const std::function<std::string()>& work);

}  // namespace wigner
