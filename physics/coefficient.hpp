#pragma once

#include <memory>

#include "core/expression/expression.hpp"

namespace wigner {

/// A number or a function of the time. Arithmetic on numbers builds no tree, and a 0 stays one.
class Coefficient {
 public:
  Coefficient(double number = 0) : number_(number) {}  // NOLINT(*-explicit-*): for formulas
  Coefficient(const Expression& value)                 // NOLINT(*-explicit-*)
      : number_(value.value()),
        varying_(value.variables().empty() ? nullptr : std::make_shared<Expression>(value)) {}

  [[nodiscard]] bool varies() const { return varying_ != nullptr; }
  [[nodiscard]] double number() const { return number_; }  ///< Unless it varies.
  [[nodiscard]] bool is(double number) const { return !varies() && number_ == number; }

  /// A number becomes a parameter, so that it is not part of a kernel's source.
  [[nodiscard]] Expression expression(std::string name = "coefficient") const {
    return varying_ ? *varying_ : Expression::parameter(std::move(name), number_);
  }

  friend Coefficient operator+(const Coefficient& a, const Coefficient& b) {
    if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
    if (a.varies() || b.varies()) return a.expression() + b.expression();
    return a.number_ + b.number_;
  }
  friend Coefficient operator*(const Coefficient& a, const Coefficient& b) {
    if (a.is(0) || b.is(1)) return a;
    if (b.is(0) || a.is(1)) return b;
    if (a.varies() || b.varies()) return a.expression() * b.expression();
    return a.number_ * b.number_;
  }
  friend Coefficient operator/(const Coefficient& a, const Coefficient& b) {
    return b.varies() && !a.is(0) ? a.expression() / b.expression() : a * (1 / b.or_one());
  }
  friend Coefficient operator-(const Coefficient& a) { return a * -1; }
  friend Coefficient operator-(const Coefficient& a, const Coefficient& b) { return a + -b; }
  friend Coefficient sqrt(const Coefficient& a) {
    return compose(Operation::sqrt, {a.expression()});
  }

 private:
  [[nodiscard]] double or_one() const { return varies() ? 1 : number_; }

  double number_;
  std::shared_ptr<const Expression> varying_;
};

template <std::size_t Size>
struct Matrix {
  std::array<std::array<Coefficient, Size>, Size> rows{};

  static Matrix identity() {
    Matrix unit;
    for (std::size_t i = 0; i < Size; ++i) unit[i][i] = 1;
    return unit;
  }

  /// With entry(row, column) for each.
  static Matrix of(auto entry) {
    Matrix made;
    for (std::size_t i = 0; i < Size; ++i) {
      for (std::size_t j = 0; j < Size; ++j) made[i][j] = entry(i, j);
    }
    return made;
  }

  auto& operator[](std::size_t row) { return rows[row]; }
  const auto& operator[](std::size_t row) const { return rows[row]; }

  [[nodiscard]] Matrix transposed() const {
    return of([&](std::size_t i, std::size_t j) { return rows[j][i]; });
  }
  [[nodiscard]] Matrix<2> block(std::size_t row, std::size_t column) const {
    return Matrix<2>::of([&](std::size_t i, std::size_t j) { return rows[row + i][column + j]; });
  }

  friend Matrix operator+(const Matrix& a, const Matrix& b) {
    return of([&](std::size_t i, std::size_t j) { return a[i][j] + b[i][j]; });
  }
  friend Matrix operator*(const Coefficient& factor, const Matrix& a) {
    return of([&](std::size_t i, std::size_t j) { return factor * a[i][j]; });
  }
  friend Matrix operator*(const Matrix& a, const Matrix& b) {
    return of([&](std::size_t i, std::size_t j) {
      Coefficient sum;
      for (std::size_t k = 0; k < Size; ++k) {
        if (!a[i][k].is(0) && !b[k][j].is(0)) sum = sum + a[i][k] * b[k][j];
      }
      return sum;
    });
  }
};

}  // namespace wigner
