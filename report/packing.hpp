#pragma once

// Arrays as text, which web/packing.js reads: zlib's format in base64.

#include <cstdint>
#include <span>
#include <string>

namespace wigner::report {

/// The most that a double takes.
inline constexpr double packed_double_bytes = 11;

std::string pack_doubles(std::span<const double> values);

/// Values are stored as multiples of their peak over this.
inline constexpr int top_level = 4095;

/// Stores the differences between neighbours, all low bytes before all high ones, as smooth
/// pictures then compress several times better.
std::string pack_levels(std::span<const std::int16_t> levels);

}  // namespace wigner::report
