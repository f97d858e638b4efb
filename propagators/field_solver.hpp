#pragma once

#include <complex>

#include "core/mean_field.hpp"
#include "propagators/cpu/fftw_transform.hpp"

namespace wigner {

/// Keeps the coefficients of a state's mean field, in the memory that holds the state.
class FieldSolver {
 public:
  virtual ~FieldSolver() = default;

  /// For `bound`.
  [[nodiscard]] virtual const double* coefficients() const = 0;

  /// From the density as it will be once the work so far is done.
  virtual void update(double time) = 0;
};

/// A mean field multiplies each mode of the padded density by contact + strength pair +
/// poisson/k^2. The modes are those of a real transform. The Nyquist modes are dropped.
class FieldModes {
 public:
  /// Throws a KeyError if the pair potential cannot be summed.
  FieldModes(const MeanField& field, const FieldGrid& points, double time);

  /// The factors of the three parts of `table`, for a density that is this many times too large.
  /// Returns whether the table has changed.
  bool set_time(double time, double density_unit);

  /// Each part for all modes, divided by the number of points and by the transform of a B-spline.
  std::vector<double> table;
  std::array<double, 3> strengths{};

  FieldGrid layout;
  std::vector<Index> padded_shape;
  std::vector<Index> fine_shape;
  Index count;       ///< Of modes.
  Index fine_count;  ///< Likewise.

  /// The place of a mode among the fine ones.
  [[nodiscard]] Index fine_mode(Index mode) const;
  [[nodiscard]] double factor(Index mode) const;
  [[nodiscard]] double of_the_spline(Index mode) const;

 private:
  [[nodiscard]] std::array<Index, 2> signed_numbers(Index mode) const;
  void tabulate_pair(double time);

  MeanField field_;
  Expression pair_strength_ = 1;  ///< Of the time. The rest of it stays in the field.
  double time_of_pair_;
};

/// The same on the host, from any density over the positions of the grid.
class HostField {
 public:
  HostField(const MeanField& field, const FieldGrid& points, double time);

  /// The field at those positions.
  std::vector<double> at_the_points(std::span<const double> density, double time);

  /// Sets the coefficients.
  void solve(std::span<const double> density, double time, double density_unit = 1);
  [[nodiscard]] const double* coefficients() const { return fine_.values.data(); }

 private:
  void transform(std::span<const double> density, double time, double density_unit);

  FieldModes modes_;
  cpu::FftwTransform<double> padded_transform_;
  cpu::FftwTransform<double> fine_transform_;
  cpu::SliceBuffers<double> padded_;
  cpu::SliceBuffers<double> fine_;
};

/// What either takes.
inline double field_bytes(const FieldGrid& points) {
  return 4 * sizeof(double) * static_cast<double>(points.fine[0] * points.fine[1]);
}

}  // namespace wigner
