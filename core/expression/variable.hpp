#pragma once

#include <initializer_list>

#include "core/axis.hpp"

namespace wigner {

/// What an expression can depend on. Each axis brings three variables, all functions of the index
/// along it: its coordinate, and the wave number and Nyquist wave of its transform (see AxisGrid).
/// The imaginary unit stands in a parsed tree only, until `split_complex` takes it out.
// clang-format off
enum class Variable : std::uint8_t {
  x,         y,         p_x,         p_y,
  wave_x,    wave_y,    wave_p_x,    wave_p_y,
  nyquist_x, nyquist_y, nyquist_p_x, nyquist_p_y,
  time, imaginary_unit,
};
// clang-format on

inline constexpr int axis_count = all_axes.size();
inline constexpr int axis_variable_count = static_cast<int>(Variable::time);

constexpr Variable coordinate(Axis axis) { return static_cast<Variable>(axis); }

constexpr Variable wave_number(Axis axis) {
  return static_cast<Variable>(axis_count + static_cast<int>(axis));
}

constexpr Variable nyquist_wave(Axis axis) {
  return static_cast<Variable>(2 * axis_count + static_cast<int>(axis));
}

/// For any variable that comes before the time.
constexpr Axis axis_of(Variable variable) {
  return static_cast<Axis>(static_cast<int>(variable) % axis_count);
}

class VariableSet {
 public:
  constexpr VariableSet() = default;
  constexpr VariableSet(std::initializer_list<Variable> variables) {
    for (const Variable variable : variables) bits_ |= 1U << static_cast<unsigned>(variable);
  }

  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  [[nodiscard]] constexpr bool meets(VariableSet other) const { return (bits_ & other.bits_) != 0; }
  [[nodiscard]] constexpr bool contains(Variable variable) const { return meets({variable}); }
  [[nodiscard]] constexpr bool within(VariableSet other) const { return (*this | other) == other; }

  constexpr VariableSet operator|(VariableSet other) const {
    other.bits_ |= bits_;
    return other;
  }
  constexpr bool operator==(const VariableSet&) const = default;

 private:
  unsigned bits_ = 0;
};

constexpr VariableSet variables_of(Axis axis) {
  return {coordinate(axis), wave_number(axis), nyquist_wave(axis)};
}

constexpr VariableSet variables_of(AxisRange axes) {
  return variables_of(axes.first) | variables_of(axes.last);
}

}  // namespace wigner
