// One degree of freedom on a small grid. A cluster holds the state in its shared memory, and takes
// many steps in one launch. That leaves the rest of the card to other runs.
//
// Each block has some neighbouring tiles of each pass, and keeps their lines. The next pass reads
// them from there. In the body, the numbers from `stage_count` on are those of matrices.
//
// Generated: cluster, body_length, stage_in_body(j), has_matrices,
// resident_blocks, shared_bytes.

#include "propagators/fused/line_pass.cuh"
#include "propagators/gpu/patch.cuh"

namespace wigner::kernels {

template <class Pass>
constexpr int own_tiles = (Pass::tiles + cluster - 1) / cluster;

/// The lines of a pass that this block has.
template <class Pass>
struct OwnLines {
  static constexpr int count = own_tiles<Pass> * Pass::lines_in_a_tile;

  Complex pairs[count / 2][Pass::length + 1];  ///< The odd pitch spreads the banks.

  __forceinline__ Real& own(unsigned line, int point) {
    return (&pairs[line % count / 2][0].re)[line % 2 * Pass::length + point];
  }
  __forceinline__ Real& any(unsigned number, int place) {
    return cluster == 1 ? own(number, place) : in_block(number / count, own(number, place));
  }
};

constexpr int own_rows = OwnLines<Kick>::count;
constexpr int row_length = AlongP::length;
constexpr bool is_square = AlongX::length == row_length;

/// The matrices are padded to whole patches, and take this many lines at a time.
constexpr int padded = (row_length + patch_points - 1) / patch_points * patch_points;
constexpr int held_patches = 2;
constexpr int matrix_lines = held_patches * patch_lines;

struct Shared {
  PreciseComplex spectra[integrand_count * row_length / 2 + 1];
  Complex x_twiddles[AlongX::twiddle_count];
  Complex p_twiddles[is_square ? 1 : AlongP::twiddle_count];
  OwnLines<Drift> columns;
  OwnLines<Kick> rows;
  union {
    Drift drift;
    Kick kick;
    double lines[has_matrices ? matrix_lines : 1][padded + 2];
  };
};
static_assert(sizeof(Shared) <= shared_bytes);

struct OnChip {
  const StepTables& tables;
  Shared& shared;
  int last_axis;  ///< The lines along this hold the state.

  [[nodiscard]] __forceinline__ const Complex* twiddles(int which) const {
    return which == 0 || is_square ? shared.x_twiddles : shared.p_twiddles;
  }
  [[nodiscard]] __forceinline__ const PreciseComplex* spectra() const { return shared.spectra; }

  template <int Axis>
  [[nodiscard]] __forceinline__ auto& along() const {
    if constexpr (Axis == axis_x) {
      return shared.columns;
    } else {
      return shared.rows;
    }
  }

  /// Of this line and the next.
  template <int Axis>
  [[nodiscard]] __forceinline__ Complex load(int line, int point) const {
    if (Axis == last_axis)
      return {along<Axis>().own(line, point), along<Axis>().own(line + 1, point)};
    return reinterpret_cast<Complex&>(along<axis_p_x - Axis>().any(point, line));
  }

  template <int Axis>
  __forceinline__ void store(int line, int point, Complex value) const {
    along<Axis>().own(line, point) = value.re;
    along<Axis>().own(line + 1, point) = value.im;
  }
};

template <class Value>
__forceinline__ void copy(Value* to, const Value* from, int count) {
#pragma unroll 4
  for (int i = thread_index(); i < count; i += threads) to[i] = from[i];
}

/// Calls visit(cell on the chip, cell of the state) for the rows of this block.
template <class Visit>
__forceinline__ void for_each_cell(const OnChip& memory, Visit visit) {
  const int first = block_index() * own_rows * row_length;
#pragma unroll 8
  for (int cell = thread_index(); cell < own_rows * row_length; cell += threads) {
    if (first + cell >= AlongX::length * row_length) break;
    visit(memory.shared.rows.own(cell / row_length, cell % row_length),
          memory.tables.state.cells[first + cell]);
  }
}

__forceinline__ void load(const OnChip& memory) {
  const StepTables& tables = memory.tables;
  Shared& shared = memory.shared;
  for_each_cell(memory, [](Real& on_chip, Real in_state) { on_chip = in_state; });
  copy(shared.x_twiddles, tables.twiddles[0], AlongX::twiddle_count);
  if (!is_square) copy(shared.p_twiddles, tables.twiddles[1], AlongP::twiddle_count);
  copy(shared.spectra, tables.spectra, integrand_count * row_length / 2);
}

template <class Pass>
__forceinline__ void change_own_tiles(Pass& pass, const OnChip& memory, int stage,
                                      const StageOrder& order) {
#pragma unroll 1
  for (int own = 0; own < own_tiles<Pass>; ++own) {
    const int tile = block_index() * own_tiles<Pass> + own;
    if (tile < Pass::tiles) pass.change_tile(memory, stage, order, tile);
  }
}

/// Some rows of this block, from `first` on, times a matrix.
__forceinline__ void multiply_rows(const OnChip& memory, const double* matrix, int first) {
  auto& lines = memory.shared.lines;
  const auto exists = [&](int line, int point) {
    return first + line < own_rows && block_index() * own_rows + first + line < AlongX::length &&
           point < row_length;
  };
#pragma unroll 4
  for (int item = thread_index(); item < matrix_lines / 2 * padded; item += threads) {
    const int line = item % (matrix_lines / 2) * 2;
    const int point = item / (matrix_lines / 2);
    const Complex value =
        exists(line, point) ? memory.load<axis_p_x>(block_index() * own_rows + first + line, point)
                            : Complex{};
    lines[line][point] = value.re;
    lines[line + 1][point] = value.im;
  }
  __syncthreads();
#pragma unroll 1
  for (int start = thread_index() / warp_size * patch_points; start < padded;
       start += warps * patch_points) {
    Patch results[held_patches]{};
#pragma unroll 16
    for (int along = 0; along < padded; along += strip) {
      const Strip entries([&](int row, int half, int k) {
        return __ldg(matrix + along * padded + (start + row + 8 * half) * strip + k);
      });
#pragma unroll
      for (int i = 0; i < held_patches; ++i) {
        add_product(results[i], entries, [&](int k, int column) {
          return lines[i * patch_lines + line_of_column(column)][along + k];
        });
      }
    }
#pragma unroll
    for (int i = 0; i < held_patches; ++i) {
      for_each_entry([&](int entry, int point, int line) {
        line += i * patch_lines;
        if (exists(line, start + point))
          memory.shared.rows.own(first + line, start + point) =
              static_cast<Real>(results[i][entry]);
      });
    }
  }
  __syncthreads();
}

__forceinline__ void wait_for_cluster() {
  cluster == 1 ? __syncthreads() : cluster_barrier_for_own_writes();
}

__forceinline__ void carry_out(OnChip& memory, int stage, const StageOrder& order) {
  if (has_matrices && stage >= stage_count) {
#pragma unroll 1
    for (int first = 0; first < own_rows; first += matrix_lines) {
      multiply_rows(memory, memory.tables.matrices + Offset{stage - stage_count} * padded * padded,
                    first);
    }
  } else if (axis_of(stage) == axis_x) {
    change_own_tiles(memory.shared.drift, memory, stage, order);
  } else {
    change_own_tiles(memory.shared.kick, memory, stage, order);
  }
  memory.last_axis = axis_of(stage) == axis_x ? axis_x : axis_p_x;
  wait_for_cluster();
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    take_steps(Given<StepsArguments> given) {
  OnChip memory{given.tables, shared_memory<Shared>(), axis_p_x};
  wait_for_earlier_kernels();
  load(memory);
  wait_for_cluster();
#pragma unroll 1
  for (int step = 0; step < given.count; ++step) {
    const StepOrder orders = given.orders[step];
#pragma unroll 1
    for (int j = orders.kick.close ? 0 : body_length; j <= body_length; ++j) {
      const bool is_in_body = j < body_length;
      carry_out(memory, is_in_body ? stage_in_body(j) : 0,
                is_in_body ? StageOrder{orders.start, nullptr, true, false, false} : orders.kick);
    }
  }
  // The last stage is a kick.
  for_each_cell(memory, [](Real on_chip, Real& in_state) { in_state = on_chip; });
}

}  // namespace wigner::kernels
