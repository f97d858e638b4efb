#pragma once

// What the generated headers of all fused kernels have in common.

#include "propagators/fused/shapes.hpp"
#include "propagators/gpu/source_builder.hpp"

namespace wigner::fused {

/// The distance between neighbours on this axis, in cells.
Index stride_of(Axis axis, const Grid& grid);

/// The roots that transform.cuh needs for these lines.
void add_roots(SourceBuilder& source, std::initializer_list<Split> splits);

/// The arguments of `Line` in line.cuh.
void add_line(SourceBuilder& source, std::string_view name, Split split, bool is_contiguous);

/// Also returns the launch.
gpu::Launch add_shape(SourceBuilder& source, const BlockShape& shape, Index blocks);

}  // namespace wigner::fused
