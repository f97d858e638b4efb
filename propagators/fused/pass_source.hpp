#pragma once

#include "propagators/fused/passes.hpp"
// What the generated headers of all fused kernels have in common.

#include <complex>

#include "propagators/fused/shapes.hpp"
#include "propagators/gpu/source_builder.hpp"

namespace wigner::fused {

/// The distance between neighbours on this axis, in cells.
Index stride_of(Axis axis, const Grid& grid);

/// Whether it calls a function that takes tens of instructions.
bool is_slow(const Expression& node);

/// The roots that transform.cuh needs for these lines.
void add_roots(SourceBuilder& source, std::initializer_list<Split> splits);

/// The arguments of `Line` in line.cuh.
void add_line(SourceBuilder& source, std::string_view name, Split split, bool is_contiguous);

/// Also returns the launch.
gpu::Launch add_shape(SourceBuilder& source, const BlockShape& shape, Index blocks);

/// exp(-2 pi i k/order), with parts that this precision holds exactly.
///
/// A transform there and back undoes any error in the angle of a root. An error in its size acts
/// alike at every step, and heats the state. So in single precision this gives up a little of the
/// angle for a size much nearer to 1 than rounding would leave.
std::complex<double> root_of_unity(Index k, Index order, Precision precision);

struct PlanePhases {
  Table table;
  Expression rest;  ///< What is left to work out for each mode.
};

/// For plane_phases.cuh, from the part of a phase that depends on both wave numbers of a plane.
PlanePhases add_phases(SourceBuilder& source, const Expression& coupled, AxisRange spectral,
                       Index complex_rows, const Grid& grid);

/// The shared memory that this takes.
std::size_t bytes_of_stencils(const Expression& coupled, AxisRange spectral, const Grid& grid);

}  // namespace wigner::fused
