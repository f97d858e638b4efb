#pragma once

// The arguments of the kernels that both GPU propagators use. NVRTC reads this file too.

namespace wigner::kernels {

using Offset = long long;

#ifdef WIGNER_REAL
/// The type of the state and its spectra.
using Real = WIGNER_REAL;

struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;
};
#else
// The host learns the precision only when it runs, and just hands on addresses.
using Real = void;
using Complex = void;
#endif

/// For what is double in any precision.
struct alignas(2 * sizeof(double)) PreciseComplex {
  double re;
  double im;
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
  double factor;
  double* sizes;  ///< The sum of |w| over each plane.
};

struct SetCellsArguments {
  Real* cells;
  Offset first;
  Offset count;
  const double* values;
};

struct CombineArguments {
  StateView state;
  double weight;
  const Real* other;
  double other_weight;
};

/// A run of neighbouring slices (see slices.hpp).
struct Batch {
  Offset first;
  int count;
};

struct Spectra {
  PreciseComplex* values;  ///< (slice of the batch, mode)
  GridView grid;
  Batch batch;
  int modes;
};

/// Each block of `multiply_lines` takes this many lines.
constexpr int lines_in_a_matrix_tile = 64;

/// The matrix is padded with zeros, and stored in strips of this many columns.
constexpr int columns_in_a_matrix_strip = 4;

struct MatrixArguments {
  Real* state;
  const double* matrix;   ///< (strip, point of the result, column of the strip)
  Offset first_tile_row;  ///< The launch starts at this many times `lines_in_a_matrix_tile`.
  Real* held_back;  ///< Where results wait, unless one block takes all the points of its lines.
};

struct SumIntegrandsArguments {
  StateView state;
  double time;
  double* plane_sums;  ///< (column, plane)
};

/// One launch of `weigh_terms` takes up to this many records.
constexpr int most_records_to_weigh = 96;

struct WeighTermsArguments {
  GridView grid;
  double times[most_records_to_weigh];  // NOLINT(modernize-avoid-c-arrays): as above
  bool is_full[most_records_to_weigh];  // NOLINT(modernize-avoid-c-arrays): likewise
  const double* plane_sums;             ///< (record, column, plane)
  const int* column_of_term;
  double* term_sums;  ///< (record, term, part)
};

struct SumPlanesArguments {
  StateView state;
  double* sums;
};

struct OverlapArguments {
  StateView state;
  const Real* other;
  double* sums;  ///< Over each plane.
};

struct DensityArguments {
  StateView state;
  double* padded;
  Offset padded_columns;
  const double* parts;  ///< (part, plane), for `add_density_parts`.
  Offset part_count;
};

/// Up to this many padded points on each of two axes, the field needs no cuFFT.
constexpr int most_points_of_a_small_field = 256;
constexpr int plane_refinement = 4;  ///< That of a FieldGrid with two axes.

struct FieldArguments {
  const PreciseComplex* modes;  ///< Of the padded density.
  const double* table;
  Offset count;
  double contact;
  double pair;
  double poisson;
  const int* mode_of_fine;  ///< Negative for one that stays 0.
  PreciseComplex* fine_modes;
  Offset fine_count;
  double* padded;
  int rows;  ///< Of that.
  int columns;
  int filled_rows;  ///< The rest is padding.
  int filled_columns;
  double* fine;
  int fine_rows;
  int fine_columns;
  const PreciseComplex* roots_along_x;  ///< exp(2 pi i j/fine_rows), for a small field.
  const PreciseComplex* roots_along_y;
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
