#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wigner {

/// The axes of phase space in the order of memory: p_y is contiguous.
enum class Axis : std::uint8_t { x, y, p_x, p_y };

inline constexpr std::array all_axes{Axis::x, Axis::y, Axis::p_x, Axis::p_y};

/// One value for each axis, reached by the axis and never by a bare number.
template <class T>
struct PerAxis {
  std::array<T, all_axes.size()> values{};

  constexpr T& operator[](Axis axis) { return values[static_cast<std::size_t>(axis)]; }
  constexpr const T& operator[](Axis axis) const { return values[static_cast<std::size_t>(axis)]; }
  bool operator==(const PerAxis&) const = default;
};

constexpr std::string_view name_of(Axis axis) {
  return PerAxis<std::string_view>{{"x", "y", "p_x", "p_y"}}[axis];
}

/// A degree of freedom. `index` picks its half of a pair such as [mass for x, mass for y].
struct DegreeOfFreedom {
  std::size_t index;
  Axis position;
  Axis momentum;
};

inline constexpr std::array all_freedoms{DegreeOfFreedom{0, Axis::x, Axis::p_x},
                                         DegreeOfFreedom{1, Axis::y, Axis::p_y}};

/// [for x, for y]
using Pair = std::array<double, all_freedoms.size()>;

/// The momentum of a position, and the position of a momentum.
constexpr Axis partner_of(Axis axis) {
  return PerAxis<Axis>{{Axis::p_x, Axis::p_y, Axis::x, Axis::y}}[axis];
}

/// One axis, or two that are neighbours in memory.
struct AxisRange {
  Axis first;
  Axis last;

  [[nodiscard]] constexpr bool contains(Axis axis) const { return first <= axis && axis <= last; }
  constexpr bool operator==(const AxisRange&) const = default;
};

inline constexpr AxisRange position_axes{Axis::x, Axis::y};
inline constexpr AxisRange momentum_axes{Axis::p_x, Axis::p_y};

}  // namespace wigner
