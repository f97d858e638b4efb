#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/axis.hpp"

namespace wigner {

using Index = std::int64_t;

/// How many parts of this size it takes to cover `count`.
constexpr Index ceil_div(Index count, Index part) { return (count + part - 1) / part; }

/// Even, and with no prime factor above 5. All propagators are quick on such a length.
constexpr bool is_smooth(Index points) {
  return points % 2 == 0 && (Index{1} << 20) * 59049 * 15625 % points == 0;  // 2^20 3^10 5^6
}

/// On one axis. Cells within a plane are counted in 32 bits.
inline constexpr Index most_points = 32768;

/// The position of a cell or a mode on each axis.
using GridIndex = PerAxis<Index>;

/// What the two ends of an axis stand for. The transforms join them in any case.
enum class Topology : std::uint8_t {
  open,      ///< A part of the whole line, whose edges the state must not reach.
  periodic,  ///< One period of a position.
  discrete,  ///< The momenta of a ring, between which W is 0.
};

/// The points min + j (max - min)/points of a periodic axis, and the modes of its transform.
struct AxisGrid {
  double min = 0;
  double max = 1;
  Index points = 1;

  /// The Fourier window: modes beyond this wave number are removed at each step.
  std::optional<double> conjugate_max = std::nullopt;
  Topology topology = Topology::open;

  /// In the slab of one process, the points are every `stride`th of the whole axis from `first` on.
  /// Only `variable_tables` gives their coordinates.
  struct Part {
    Index whole = 1;
    Index first = 0;
    Index stride = 1;

    bool operator==(const Part&) const = default;
  };
  std::optional<Part> part = std::nullopt;

  [[nodiscard]] Part place() const { return part.value_or(Part{points, 0, 1}); }
  bool operator==(const AxisGrid&) const = default;
  [[nodiscard]] bool is_periodic() const { return topology == Topology::periodic; }
  [[nodiscard]] bool is_discrete() const { return topology == Topology::discrete; }
  [[nodiscard]] double length() const { return max - min; }
  /// Its middle, or 0 if that is near, which makes formulas simpler.
  [[nodiscard]] double center() const {
    const double middle = (min + max) / 2;
    return 10 * middle < length() && -10 * middle < length() ? 0 : middle;
  }
  [[nodiscard]] double spacing() const {
    return length() / static_cast<double>(part ? part->whole : points);
  }
  [[nodiscard]] std::vector<double> coordinates() const;

  /// Signed, in the order of an FFT. The Nyquist mode has no sign, and counts as 0.
  [[nodiscard]] std::vector<double> wave_numbers() const;

  /// What that leaves out: pi/spacing for the Nyquist mode, and 0 for all others.
  [[nodiscard]] std::vector<double> nyquist_waves() const;

  /// The edge of the Fourier window: `conjugate_max`, or else pi/spacing.
  [[nodiscard]] double highest_wave() const;

  /// The number of the highest mode in that window, the Nyquist mode aside.
  [[nodiscard]] Index last_mode() const;
};

/// With one degree of freedom, y and p_y keep their defaults: the one point 0, with a spacing of 1.
struct Grid : PerAxis<AxisGrid> {
  // These four hold only the axes that the system has.
  [[nodiscard]] std::span<const DegreeOfFreedom> freedoms() const;
  [[nodiscard]] std::vector<Axis> axes() const;
  [[nodiscard]] AxisRange positions() const { return {Axis::x, freedoms().back().position}; }
  [[nodiscard]] AxisRange momenta() const { return {Axis::p_x, freedoms().back().momentum}; }

  [[nodiscard]] bool has(Axis axis) const { return (*this)[axis].points > 1 || (*this)[axis].part; }

  [[nodiscard]] bool has_a_period() const {
    return (*this)[Axis::x].is_periodic() || (*this)[Axis::y].is_periodic();
  }

  /// The axis whose points are neighbours in memory.
  [[nodiscard]] Axis last_axis() const { return momenta().last; }

  [[nodiscard]] GridIndex extents() const;
  [[nodiscard]] Index cells() const;
  [[nodiscard]] Index cells(AxisRange axes) const;
  [[nodiscard]] double cell_volume() const;

  /// In floating point, so that it also holds for a grid that is far too large to index.
  [[nodiscard]] double bytes(std::size_t bytes_per_cell) const;
};

/// "64 x 64 x 48 x 48"
std::string format_points(const Grid& grid);

/// The area of phase space that a pure state takes: 2 pi hbar, or on a ring its length times the
/// spacing of its momenta. The volume is the product over the degrees of freedom.
double planck_area(const Grid& grid, const DegreeOfFreedom& freedom, double hbar);
double planck_volume(const Grid& grid, double hbar);

/// The multiples of pi hbar/period that span these momenta. Their count is odd, as a Nyquist mode
/// would lose the coherence across half the ring.
AxisGrid momenta_of_ring(double least, double most, double period, double hbar);

/// The `flat`th index of an array with these extents, the last axis running fastest.
GridIndex unflatten(Index flat, const GridIndex& extents);

/// The number of elements in an array with these extents.
Index volume(const GridIndex& extents);

}  // namespace wigner
