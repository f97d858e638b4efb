#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wigner {

/// The type of a state's cells and spectra. Coordinates, phases and sums are double in either.
enum class Precision : std::uint8_t { float64, float32 };

constexpr std::string_view name_of(Precision precision) {
  return precision == Precision::float64 ? "double" : "single";
}

constexpr std::size_t real_bytes(Precision precision) {
  return precision == Precision::float64 ? sizeof(double) : sizeof(float);
}

constexpr std::size_t complex_bytes(Precision precision) { return 2 * real_bytes(precision); }

}  // namespace wigner
