#pragma once

// Cubic splines through arrays, for the host compiler and for NVRTC. An expression holds only
// doubles, so an array comes as its address, which a double holds exactly. What is known when a
// kernel is compiled comes as one whole number, the form.

#ifndef __CUDACC_RTC__
#include <cmath>
#endif

namespace wigner::functions {

// The form is the sum of these, each times a count.
constexpr int derivative_along_a = 1;  ///< Up to 3.
constexpr int derivative_along_b = 4;
// For `spline`:
constexpr int has_two_arguments = 16;
constexpr int is_even_along_a = 32;
constexpr int is_even_along_b = 64;
// For `periodic_spline`:
constexpr long long length_along_a = 16;
constexpr long long length_along_b = 1LL << 28;

constexpr int rows_in(long long form) {
  return static_cast<int>(form % length_along_b / length_along_a);
}
constexpr int columns_in(long long form) { return static_cast<int>(form / length_along_b); }

/// The array of a `spline` starts with these for each of two axes. The knots are pairs of a point
/// and the inverse of the distance to the next. Bucket j has the interval at its start.
enum SplineHeader : unsigned char {
  first_point,
  last_point,
  interval_count,
  buckets_per_unit,
  mean_spacing,
  start_of_knots,
  start_of_buckets,
  start_of_values,  ///< Each point has f and df/da, and with two arguments df/db and d2f/da db.
  header_size,
};

/// Beyond its range a spline levels off, over this many times fewer intervals than it has.
constexpr double range_over_margin = 16;

inline const double* array_at(double address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): see above
  return reinterpret_cast<const double*>(static_cast<unsigned long long>(address));
}

inline double entry(const double* array, int index) {
#ifdef __CUDACC_RTC__
  return __ldg(array + index);
#else
  return array[index];
#endif
}

/// The weights of four neighbouring values.
struct Stencil {
  int first;
  double weights[4];  // NOLINT(modernize-avoid-c-arrays): NVRTC has no standard library
};

inline int interval_of(const double* table, const double* header, int bucket, double point) {
  const double* const knots = table + static_cast<int>(entry(header, start_of_knots));
  const double* const buckets = table + static_cast<int>(entry(header, start_of_buckets));
  int low = static_cast<int>(entry(buckets, bucket));
  for (int high = static_cast<int>(entry(buckets, bucket + 1)); low < high;) {
    const int middle = (low + high + 1) / 2;
    if (entry(knots, 2 * middle) <= point) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

/// Of the value and the slope at each end of an interval of length h, at the share s of it.
inline Stencil hermite_weights(int interval, int order, double s, double h, double over_h) {
  const double rest = 1 - s;
  if (order == 0) {
    const double rise = s * s * (3 - 2 * s);
    return {interval, {1 - rise, h * s * rest * rest, rise, -h * s * s * rest}};
  }
  if (order == 1) {
    const double rise = 6 * s * rest * over_h;
    return {interval, {-rise, rest * (1 - 3 * s), rise, s * (3 * s - 2)}};
  }
  if (order == 2) {
    const double rise = (6 - 12 * s) * over_h * over_h;
    return {interval, {-rise, (6 * s - 4) * over_h, rise, (6 * s - 2) * over_h}};
  }
  const double bend = 6 * over_h * over_h;
  return {interval, {2 * bend * over_h, bend, -2 * bend * over_h, bend}};
}

inline Stencil stencil_at(const double* table, int axis, int order, bool is_even, double point) {
  const double* const header = table + (axis == 0 ? 0 : header_size);
  const double first = entry(header, first_point);
  const double intervals = entry(header, interval_count);
  const double inside = fmin(fmax(point, first), entry(header, last_point));
  double over_h = entry(header, buckets_per_unit);
  double h = entry(header, mean_spacing);
  const double margin = h * intervals / range_over_margin;
  const double place = (inside - first) * over_h;
  int interval = static_cast<int>(fmin(place, intervals - 1));
  double share = place - interval;
  if (!is_even) {
    interval = interval_of(table, header, interval, inside);
    const double* const knots = table + static_cast<int>(entry(header, start_of_knots));
    h = entry(knots, 2 * interval + 2) - entry(knots, 2 * interval);
    over_h = entry(knots, 2 * interval + 1);
    share = (inside - entry(knots, 2 * interval)) * over_h;
  }
  const double beyond = point - inside;
  if (beyond == 0) return hermite_weights(interval, order, share, h, over_h);

  // The slope at the end falls evenly to 0. A NaN comes through.
  const double u = fabs(beyond) > margin ? 1 : fabs(beyond) / margin;
  const double side = beyond < 0 ? -1 : 1;
  double of_slope = order == 0 ? side * margin * u * (1 - u / 2) : 1 - u;
  if (order > 1) of_slope = order == 2 && u < 1 ? -side / margin : 0;
  const double of_value = order == 0 ? 1 : 0;
  if (beyond < 0) return {interval, {of_value, of_slope, 0, 0}};
  return {interval, {0, 0, of_value, of_slope}};
}

/// Through points that may be uneven.
inline double spline(double address, double form, double a, double b) {
  const double* const table = array_at(address);
  const int bits = static_cast<int>(form);
  const double* const values = table + static_cast<int>(entry(table, start_of_values));
  const Stencil along_a = stencil_at(table, 0, bits % 4, (bits & is_even_along_a) != 0, a);
  double sum = 0;
  if ((bits & has_two_arguments) == 0) {
    for (int i = 0; i < 4; ++i) sum += along_a.weights[i] * entry(values, 2 * along_a.first + i);
    return sum;
  }
  const Stencil along_b = stencil_at(table, 1, bits / 4 % 4, (bits & is_even_along_b) != 0, b);
  const int row_length = static_cast<int>(entry(table, header_size + interval_count)) + 1;
  for (int i = 0; i < 4; ++i) {
    const int start = 4 * ((along_a.first + i / 2) * row_length + along_b.first) + i % 2;
    double row = 0;
    for (int j = 0; j < 4; ++j) row += along_b.weights[j] * entry(values, start + 2 * j);
    sum += along_a.weights[i] * row;
  }
  return sum;
}

inline Stencil basis_weights(int order, double place) {
  const double whole = floor(place);
  const double s = place - whole;
  const double r = 1 - s;
  const int first = static_cast<int>(whole) - 1;
  constexpr double sixth = 1.0 / 6;
  if (order == 0) {
    return {first,
            {sixth * r * r * r, 4 * sixth + s * s * (s / 2 - 1), 4 * sixth + r * r * (r / 2 - 1),
             sixth * s * s * s}};
  }
  if (order == 1) return {first, {-r * r / 2, s * (1.5 * s - 2), r * (2 - 1.5 * r), s * s / 2}};
  if (order == 2) return {first, {r, 3 * s - 2, 3 * r - 2, s}};
  return {first, {-1, 3, -3, 1}};
}

/// The index from 0 to length - 1 that is a whole number of periods away.
inline int wrapped(int index, int length) {
  const int rest = index % length;
  return rest < 0 ? rest + length : rest;
}

inline int next_in_period(int index, int length) { return index + 1 == length ? 0 : index + 1; }

/// A periodic spline at one value of its first argument. The array has the coefficients of
/// B-splines at the whole numbers.
struct SplineSection {
  const double* values;
  int columns;
  int order_along_b;
  Stencil along_a;
  int starts[4]{};  // NOLINT(modernize-avoid-c-arrays): NVRTC has no standard library

  SplineSection(double address, long long form, double a)
      : values(array_at(address)),
        columns(columns_in(form)),
        order_along_b(static_cast<int>(form / 4 % 4)),
        along_a(basis_weights(static_cast<int>(form % 4), a)) {
    int row = wrapped(along_a.first, rows_in(form));
    for (int& start : starts) {
      start = row * columns;
      row = next_in_period(row, rows_in(form));
    }
  }

  [[nodiscard]] double coefficient(int column) const {
    double sum = 0;
    for (int i = 0; i < 4; ++i) sum += along_a.weights[i] * entry(values, starts[i] + column);
    return sum;
  }

  [[nodiscard]] double at(double b) const {
    if (columns == 1) return coefficient(0);
    const Stencil along_b = basis_weights(order_along_b, b);
    int column = wrapped(along_b.first, columns);
    double sum = 0;
    for (const double weight : along_b.weights) {
      sum += weight * coefficient(column);
      column = next_in_period(column, columns);
    }
    return sum;
  }
};

inline double periodic_spline(double address, double form, double a, double b) {
  return SplineSection(address, static_cast<long long>(form), a).at(b);
}

}  // namespace wigner::functions
