#include "input/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace wigner::config {
namespace {

std::string text_of(bool value) { return value ? "true" : "false"; }
std::string text_of(std::int64_t value) { return std::to_string(value); }
std::string text_of(const Unusable& value) { return value.kind; }

std::string text_of(double value) {
  const std::string digits = fmt::format("{}", value);
  return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
}

std::string text_of(const std::string& value) {
  std::string text = "\"";
  for (const char character : value) {
    const auto code = static_cast<unsigned char>(character);
    if (character == '\n') {
      text += "\\n";
    } else if (code < ' ' || code == 0x7f) {
      text += fmt::format("\\u{:04x}", code);
    } else {
      if (character == '"' || character == '\\') text += '\\';
      text += character;
    }
  }
  return text + '"';
}

}  // namespace

std::optional<double> number_in(const Scalar& item) {
  if (const auto* const real = std::get_if<double>(&item)) return *real;
  if (const auto* const whole = std::get_if<std::int64_t>(&item))
    return static_cast<double>(*whole);
  return std::nullopt;
}

std::optional<std::int64_t> whole_number(double value) {
  constexpr double largest = 0x1p53;
  const bool is_whole = std::abs(value) < largest && std::abs(value - std::round(value)) <=
                                                         1e-14 * std::max(1.0, std::abs(value));
  return is_whole ? std::optional(std::llround(value)) : std::nullopt;
}

std::string to_text(const Value& value) {
  std::string text;
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    if (i > 0) text += value.rows > 0 && i * value.rows % value.items.size() == 0 ? "], [" : ", ";
    text += std::visit([](const auto& scalar) { return text_of(scalar); }, value.items[i]);
  }
  if (value.rows > 0) text = "[" + text + "]";
  return value.is_array ? "[" + text + "]" : text;
}

std::string canonical_text(Value value) {
  for (Scalar& item : value.items) {
    if (const auto number = number_in(item)) item = *number == 0 ? 0.0 : *number;
  }
  return to_text(value);
}

}  // namespace wigner::config
