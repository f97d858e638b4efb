#pragma once

// The arguments of the kernels that both GPU propagators use. NVRTC reads this file too.

#include "propagators/real.hpp"

namespace wigner::kernels {

using Offset = long long;

struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;
};

// These mirror Axis and Variable, which NVRTC cannot read.
constexpr int axis_x = 0;
constexpr int axis_y = 1;
constexpr int axis_p_x = 2;
constexpr int axis_p_y = 3;
constexpr int axes = 4;
constexpr int time_variable = 3 * axes;

constexpr int warp_size = 32;

/// For any kernel that has no size of its own.
constexpr int block_size = 256;

/// `weigh_terms` has few blocks, so they are large.
constexpr int weighing_block_size = 1024;

// NOLINTBEGIN(modernize-avoid-c-arrays): NVRTC has no standard library
struct GridView {
  int points[axes];
  const double* tables[time_variable];  ///< The values of each variable along its axis.
};
// NOLINTEND(modernize-avoid-c-arrays)

struct StateView {
  Real* cells;
  GridView grid;
};

struct FillArguments {
  StateView state;
};

struct CombineArguments {
  StateView state;
  double weight;
  const Real* other;
  double other_weight;
};

/// A run of neighbouring sheets (see sheets.hpp).
struct Batch {
  Offset first;
  int count;
};

struct Spectra {
  Complex* values;  ///< (sheet of the batch, mode)
  GridView grid;
  Batch batch;
  int modes;
};

/// Each block of `multiply_lines` takes this many lines.
constexpr int lines_in_a_matrix_tile = 64;

struct MatrixArguments {
  Real* state;
  const double* matrix;  ///< (point of the result, point of the line)
  Offset stride;         ///< Between the points of a line.
  Offset first_line;
  Offset end_line;
  Real* held_back;  ///< Where results wait, unless one block takes all the points of its lines.
};

struct SumIntegrandsArguments {
  StateView state;
  double time;
  double* plane_sums;  ///< (column, plane)
};

struct WeighTermsArguments {
  GridView grid;
  double time;
  const double* plane_sums;
  const int* column_of_term;
  double* term_sums;
};

struct SumPlanesArguments {
  StateView state;
  double* sums;
};

template <class Value>
struct SumAxisArguments {
  const Value* values;  ///< (outer, length, inner)
  Offset outer;
  Offset length;
  Offset inner;
  double* sums;  ///< (outer, inner)
};

}  // namespace wigner::kernels
