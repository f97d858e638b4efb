// The half kicks on either side of a whole step, and the sums between them, in one pass over the
// state. A block takes one momentum plane (see plane.cuh):
//
//     S = h F[W],   the sums from S,   W <- F^-1[h S],   where h = exp(i phase - damping)
//
// Damping. The two rows that are packed into row 0 have the same phase, but not the same damping.
// If that separates, the part of p_x is applied while they are apart. If not, they are taken apart
// again in `multiply_packed_row`.
//
// Sums. By Parseval's theorem, the sum of g(p_x) W is a product of the transform of g with the
// column of S at mode 0, and that of g(p_y) W with its row 0. These are the marginals below.
//
// Generated: resident_blocks, shared_bytes, integrand_count, phase(at), damping_separates,
// damping_of_p_x(at), damping_of_p_y(at), coupled_damping(at), coupled_damping_below_nyquist(at),
// integrand_of_p_x(integrand, at), integrand_of_p_y(integrand, at).

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/plane.cuh"

namespace wigner::kernels {

constexpr int warps = threads / warp_size;

/// The modes of the marginal along p_x, packed as the rows are, then all those along p_y.
constexpr int marginal_modes = half_rows + columns;

struct Shared {
  Plane plane;
  Complex marginals[marginal_modes];
  double squares[warps];

  /// The two factors of exp(-damping). If it does not separate, the first holds its Nyquist column.
  Real decay_of_p_x[half_rows + 1];
  Real decay_of_p_y[columns];
};
static_assert(sizeof(Shared) <= shared_bytes);

__forceinline__ void tabulate_decay(Shared& shared, const GridView& grid, Point at) {
  for (int entry = thread_index(); entry <= half_rows + columns; entry += threads) {
    if (entry < columns) {
      at.place(grid, axis_p_y, entry);
      shared.decay_of_p_y[entry] = static_cast<Real>(exp(-damping_of_p_y(at)));
    } else {
      at.place(grid, axis_p_x, entry - columns);
      at.place(grid, axis_p_y, half_columns);
      const double damping = damping_separates ? damping_of_p_x(at) : coupled_damping(at);
      shared.decay_of_p_x[entry - columns] = static_cast<Real>(exp(-damping));
    }
  }
}

/// What is left of exp(-damping) to apply to a mode of row k.
__forceinline__ double decay_of_mode(const Shared& shared, const Point& at, int k, int mode) {
  if constexpr (damping_separates) return shared.decay_of_p_y[mode];
  return mode == half_columns ? shared.decay_of_p_x[k] : exp(-coupled_damping_below_nyquist(at));
}

__forceinline__ double squared_size(Complex value) {
  return static_cast<double>(value.re) * value.re + static_cast<double>(value.im) * value.im;
}

/// Multiplies each mode by h once or twice, and keeps the marginals of the whole step. Returns this
/// thread's share of the sum of |S|^2.
__forceinline__ double multiply_modes(Shared& shared, const KickArguments& given, Point at) {
  double squares = 0;
  for_each_line<half_rows, threads_per_row>([&](int k, int thread) {
    at.place(given.state.grid, axis_p_x, k);
    const bool waits = !damping_separates && k == 0;
    double row_squares = 0;
    Row::change_modes(thread, shared.plane.slots_of_row(k), [&](Complex value, int mode) {
      at.place(given.state.grid, axis_p_y, mode);
      const Complex factor = polar(decay_of_mode(shared, at, k, mode), phase(at));
      if (given.close && !waits) value = value * factor;
      row_squares += squared_size(value);
      if (mode == 0) shared.marginals[k] = value;
      if (k == 0) shared.marginals[half_rows + mode] = value;
      return given.open ? value * factor : value;
    });
    if (!waits) squares += k == 0 ? row_squares : 2 * row_squares;  // Row k also stands for row -k.
  });
  return squares;
}

/// The same for a row 0 that has waited, with its spectrum z in the marginals. At the mode m, its
/// two real rows make up (z[m] + conj z[-m])/2 and (z[m] - conj z[-m])/2 of that.
__forceinline__ double multiply_packed_row(Shared& shared, const KickArguments& given, Point at) {
  constexpr int rounds = (columns + threads - 1) / threads;
  const auto slot = shared.plane.slots_of_row(0);
  Complex* const spectrum = shared.marginals + half_rows;
  Complex whole_step[rounds]{};
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    const int mode = thread_index() + round * threads;
    if (mode >= columns) continue;
    at.place(given.state.grid, axis_p_y, mode);
    const Complex mirrored = conjugate(spectrum[(columns - mode) % columns]);
    Complex after{0, 0};
#pragma unroll 1
    for (int k = 0; k <= half_rows; k += half_rows) {
      at.place(given.state.grid, axis_p_x, k);
      const Complex factor = polar(exp(-coupled_damping(at)), phase(at));
      Complex part = (k == 0 ? spectrum[mode] + mirrored : spectrum[mode] - mirrored) * Real{0.5};
      if (given.close) part = part * factor;
      whole_step[round] = whole_step[round] + part;
      after = after + (given.open ? part * factor : part);
    }
    slot(mode % Row::held, mode / Row::held) = after;
  }
  __syncthreads();

  if (thread_index() < threads_per_row) {
    Row::narrow(thread_index(), slot,
                [](Row::Group& values, int /*group*/) { transform<backward>(values); });
  }
  double squares = 0;
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
    const int mode = thread_index() + round * threads;
    if (mode >= columns) continue;
    spectrum[mode] = whole_step[round];
    if (mode == 0) shared.marginals[0] = whole_step[round];
    squares += squared_size(whole_step[round]);
  }
  return squares;
}

/// One warp for each column of the plane sums.
__forceinline__ void record_sums(const Shared& shared, const KickArguments& given) {
  const int lane = thread_index() % warp_size;
  for (int column = thread_index() / warp_size; column <= integrand_count; column += warps) {
    double sum = 0;
    if (column < integrand_count) {
      const Complex* const spectrum = given.integrand_spectra + column * marginal_modes;
#pragma unroll
      for (int mode = lane; mode < marginal_modes; mode += warp_size) {
        sum += static_cast<double>(shared.marginals[mode].re) * spectrum[mode].re +
               static_cast<double>(shared.marginals[mode].im) * spectrum[mode].im;
      }
    } else if (lane < warps) {
      sum = shared.squares[lane] * (rows * columns);
    }
    sum = warp_sum(sum);
    const Offset slot = static_cast<Offset>(column) * plane_count(given.state.grid) + block_index();
    if (lane == 0) given.plane_sums[slot] = sum;
  }
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    kick(Given<KickArguments> given) {
  auto& shared = shared_memory<Shared>();
  Plane& plane = shared.plane;
  Real* const cells = plane_of_block(given.state);
  Point at(given.time);
  at.place_in_plane(given.state.grid, axis_x, block_index());
  const auto decay_of_rows = [&](bool kicks) {
    return
        [&shared, kicks](int k) { return damping_separates && kicks ? shared.decay_of_p_x[k] : 1; };
  };

  load_columns(plane, cells);
  tabulate_decay(shared, given.state.grid, at);
  __syncthreads();
  finish_columns<forward>(plane);
  __syncthreads();
  untangle_rows(plane, decay_of_rows(given.close));
  __syncthreads();
  double squares = multiply_modes(shared, given, at);
  if constexpr (!damping_separates) {
    __syncthreads();
    squares += multiply_packed_row(shared, given, at);
  }
  squares = warp_sum(squares);
  if (thread_index() % warp_size == 0) shared.squares[thread_index() / warp_size] = squares;
  __syncthreads();
  tangle_rows(plane, decay_of_rows(given.open));
  __syncthreads();
  finish_columns<backward>(plane);
  __syncthreads();
  store_columns(plane, cells);
  if (given.record) record_sums(shared, given);
}

/// Mode k of the transform of g along one momentum, straight from the definition.
template <int Axis, int Length, class Function>
__forceinline__ Complex mode_of(const TabulateArguments& given, int k, Function g) {
  Point at(given.time);
  Complex sum{0, 0};
  for (int j = 0; j < Length; ++j) {
    at.place(given.grid, Axis, j);
    sum = sum + turned<Length, forward>({static_cast<Real>(g(at)), 0}, j * k % Length);
  }
  return sum;
}

/// The transforms of the integrands, scaled for `record_sums`. One thread for each entry.
extern "C" __global__ void tabulate(Given<TabulateArguments> given) {
  const auto entry = static_cast<int>(global_index());
  if (entry >= integrand_count * marginal_modes) return;
  const int integrand = entry / marginal_modes;
  const int mode = entry % marginal_modes;
  const auto of_p_x = [&](int k) {
    return mode_of<axis_p_x, rows>(
        given, k, [&](const Point& at) { return integrand_of_p_x(integrand, at); });
  };
  const auto of_p_y = [&](int k) {
    return mode_of<axis_p_y, columns>(
        given, k, [&](const Point& at) { return integrand_of_p_y(integrand, at); });
  };
  if (mode == 0) {
    given.table[entry] = Complex{of_p_x(0).re, of_p_x(half_rows).re} * columns;
  } else if (mode < half_rows) {
    given.table[entry] = of_p_x(mode) * (2 * columns);  // For k and -k.
  } else {
    given.table[entry] = of_p_y(mode - half_rows) * rows;
  }
}

}  // namespace wigner::kernels
