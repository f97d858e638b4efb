#pragma once

#include "app/config/sweep.hpp"
#include "outputs/sweep_file.hpp"

namespace wigner::sweep {

inline constexpr std::size_t series_group = 0;  ///< The other has the scalars of the frames.

/// The names and coordinates of sweep.h5, without any times.
/// Throws an InputError if two things would have one name.
SweepLayout layout_of(const config::Sweep& sweep);

}  // namespace wigner::sweep
