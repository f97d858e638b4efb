#pragma once

#include "app/config/sweep.hpp"
#include "outputs/sweep_file.hpp"

namespace wigner::sweep {

/// The names and coordinates of sweep.h5, without any times. The series come before the frames.
/// Throws an InputError if two things would have one name.
SweepLayout layout_of(const config::Sweep& sweep);

}  // namespace wigner::sweep
