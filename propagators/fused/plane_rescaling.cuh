#pragma once

// The spectrum of a momentum plane after a Rescale along each axis, by products of matrices that
// take the place of the forward transforms. With u the distance of a point from the middle c of its
// axis, and a the factor, the mode theta of a rescaled line is
//
//     exp(-i theta (a c - p_min) - variance theta^2/2) sum of W (cos(theta a u) - i sin(theta a
//     u)).
//
// The cosines meet only the even part of W and the sines only the odd, which halves the work. The
// Nyquist modes are left out, as the kick removes them.
//
// While it is worked on, in_row(i, odd along p_x, j) holds the parts even and odd along p_y.
//
// Generated: rescaling(j, at), the factor and the variance of p_x and then of p_y.

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/plane.cuh"
#include "propagators/gpu/patch.cuh"

namespace wigner::kernels {

template <int Axis>
struct Rescaling {
  static constexpr int modes = Axis == axis_p_x ? half_rows : half_columns;
  static constexpr int lines = half_rows + half_columns - modes;
  static constexpr int patches = (modes + patch_points - 1) / patch_points;
  static constexpr int strips = (modes + strip - 1) / strip;

  /// As (patch, strip, cosine or sine, mode, point), padded with zeros. An entry has the two modes
  /// that a lane needs. The phases of the modes follow.
  static constexpr int entries = patches * strips * patch_points * strip;

  static __forceinline__ PreciseComplex* table(const PassArguments& given) {
    return given.rescalings + (Axis == axis_p_x ? 0 : most_entries_of_a_rescaling);
  }

  static __forceinline__ void tabulate(const PassArguments& given, int entry) {
    static_assert(!rescales || entries + modes <= most_entries_of_a_rescaling);
    if (entry >= entries + modes) return;
    const Point none(0);
    const double factor = rescaling(2 * (Axis - axis_p_x), none);
    const double variance = rescaling(2 * (Axis - axis_p_x) + 1, none);
    const double* const momenta = given.state.grid.tables[Axis];
    const double* const waves = given.state.grid.tables[axes + Axis];
    const double middle = (momenta[0] + momenta[2 * modes - 1]) / 2;
    if (entry >= entries) {
      table(given)[entry] = polar(1, -waves[entry - entries] * (factor * middle - momenta[0]));
      return;
    }
    const int block = entry / (patch_points * strip);
    const int point = block % strips * strip + entry % strip;
    const auto value_at = [&](int half) -> double {
      const int mode = block / strips * patch_points + entry / strip % 8 + 8 * half;
      if (mode >= modes || point >= modes) return 0;
      const double wave = waves[mode];
      const PreciseComplex value = polar(exp(-variance * wave * wave / 2) / (2 * modes),
                                         wave * factor * (momenta[point] - middle));
      return entry / warp_size % 2 == 0 ? value.re : value.im;
    };
    table(given)[entry] = {value_at(0), value_at(1)};
  }

  struct Strips {
    Strip of_cosines;
    Strip of_sines;
  };

  static __forceinline__ Strips strips_at(const PreciseComplex* matrix, int point) {
    const auto from = [&](int first) {
      return Strip([&](int mode, int half, int k) {
        const PreciseComplex entry =
            read_only(matrix + point * patch_points + first + mode * strip + k);
        return half == 0 ? entry.re : entry.im;
      });
    };
    return {from(0), from(warp_size)};
  }

  static __forceinline__ Complex& cell(Plane& plane, bool is_odd, int point, int line) {
    return Axis == axis_p_x ? plane.in_row(point, is_odd, line) : plane.in_row(line, is_odd, point);
  }

  using Sums = Patch[2][2];  ///< (odd along p_x, odd along p_y)

  /// Adds one strip of the points of a patch of lines.
  static __forceinline__ void add(Sums& sums, Plane& plane, const Strips& matrix, int first_point,
                                  int first_line) {
#pragma unroll
    for (int parts = 0; parts < 4; ++parts) {
      const bool takes_sines = (Axis == axis_p_x ? parts / 2 : parts % 2) != 0;
      add_product(sums[parts / 2][parts % 2], takes_sines ? matrix.of_sines : matrix.of_cosines,
                  [&](int k, int column) -> double {
                    // What stands in for the padding meets zeros, or gives results that are
                    // dropped.
                    const int point = first_point + k;
                    const int line = first_line + line_of_column(column);
                    const Complex value =
                        cell(plane, parts / 2 != 0, modes % strip == 0 || point < modes ? point : 0,
                             line < lines ? line : lines - 1);
                    return parts % 2 == 0 ? value.re : value.im;
                  });
    }
  }

  /// Calls store(mode, line, sum(odd along p_x, odd along p_y)), which may overwrite that line.
  /// A warp has one patch of modes, and holds `held` patches of lines until all have read them.
  template <class Store>
  static __forceinline__ void apply(const PassArguments& given, Plane& plane, Store store) {
    constexpr int teams = warps / patches;
    constexpr int held = threads * resident_blocks <= 512 && teams * patch_lines < lines ? 2 : 1;
    const int patch = thread_index() / warp_size % patches;
    const int team = thread_index() / warp_size / patches;
    const PreciseComplex* const matrix = table(given) + patch * strips * patch_points * strip;
#pragma unroll 1
    for (int first = 0; first < lines; first += teams * held * patch_lines) {
      const int first_line = first + team * held * patch_lines;
      const bool has_work = team < teams && first_line < lines;
      Sums sums[held]{};
      // The matrix comes from the L2 cache, so it is read ahead.
      Strips next = strips_at(matrix, 0);
#pragma unroll 2
      for (int point = 0; has_work && point < strips * strip; point += strip) {
        const Strips present = next;
        next = strips_at(matrix, point + strip < strips * strip ? point + strip : 0);
#pragma unroll
        for (int i = 0; i < held; ++i)
          add(sums[i], plane, present, point, first_line + i * patch_lines);
      }
      __syncthreads();
#pragma unroll
      for (int i = 0; i < held; ++i) {
        for_each_entry([&](int entry, int mode, int line) {
          mode += patch * patch_points;
          line += first_line + i * patch_lines;
          if (!has_work || mode >= modes || line >= lines) return;
          store(mode, line, [&](int odd_x, int odd_y) { return sums[i][odd_x][odd_y][entry]; });
        });
      }
    }
  }
};

/// One thread for each entry of an axis.
extern "C" __global__ void tabulate_rescalings(Given<PassArguments> given) {
  if constexpr (!rescales) return;
  Rescaling<axis_p_x>::tabulate(given, static_cast<int>(global_index()));
  Rescaling<axis_p_y>::tabulate(given, static_cast<int>(global_index()));
}

__forceinline__ void load_even_and_odd_parts(Plane& plane, const Real* cells) {
#pragma unroll 8
  for (int first = 0; first < half_rows * half_columns; first += threads) {
    const int item = first + thread_index();
    if (half_rows * half_columns % threads != 0 && item >= half_rows * half_columns) break;
    const int i = item / half_columns;
    const int j = item % half_columns;
    const auto parts_of = [&](int row) {
      const Real near = cells[row * columns + j];
      const Real far = cells[row * columns + columns - 1 - j];
      return Complex{near + far, near - far};
    };
    const Complex near = parts_of(i);
    const Complex far = parts_of(rows - 1 - i);
    plane.in_row(i, false, j) = near + far;
    plane.in_row(i, true, j) = near - far;
  }
}

/// Leaves each mode in its slot of the second round of the rows. Row 0 takes this decay.
template <int First = axis_p_x>
__forceinline__ void transform_rescaled(const PassArguments& given, Plane& plane, Decay of_row_0) {
  using AlongX = Rescaling<First>;
  using AlongY = Rescaling<First + 1>;
  AlongX::apply(given, plane, [&](int k, int j, auto sum) {
    plane.in_row(k, false, j) = {static_cast<Real>(sum(0, 0)), static_cast<Real>(sum(0, 1))};
    plane.in_row(k, true, j) = {static_cast<Real>(sum(1, 0)), static_cast<Real>(sum(1, 1))};
  });
  __syncthreads();
  AlongY::apply(given, plane, [&](int m, int k, auto sum) {
    const PreciseComplex of_k = read_only(AlongX::table(given) + AlongX::entries + k);
    const PreciseComplex of_m = read_only(AlongY::table(given) + AlongY::entries + m);
    const auto store = [&](int mode, double sign, bool is_kept) {
      const PreciseComplex value =
          times(times({sum(0, 0) - sign * sum(1, 1), -sum(1, 0) - sign * sum(0, 1)}, of_k),
                {of_m.re, sign * of_m.im});
      const Decay decay = k == 0 ? of_row_0 : Decay::none();
      plane.slots_of_row(k)(mode % Row::groups, mode / Row::groups) =
          is_kept
              ? Complex{static_cast<Real>(value.re) * decay, static_cast<Real>(value.im) * decay}
              : Complex{};
    };
    store(m, 1, true);
    store(m == 0 ? half_columns : columns - m, -1, m != 0);
  });
}

}  // namespace wigner::kernels
