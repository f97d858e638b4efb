// One degree of freedom on a large grid, where each stage is a launch with a block for each tile.
// Generated: resident_blocks, shared_bytes.

#include "propagators/fused/line_pass.cuh"

namespace wigner::kernels {

struct InCard {
  const StepTables& tables;

  [[nodiscard]] __forceinline__ const Complex* twiddles(int which) const {
    return tables.twiddles[which];
  }
  [[nodiscard]] __forceinline__ const PreciseComplex* spectra() const { return tables.spectra; }

  /// Of this line and the next.
  template <int Axis>
  [[nodiscard]] __forceinline__ Complex load(int line, int point) const {
    if constexpr (Axis == axis_x) return reinterpret_cast<Complex&>(cell(point, line));
    return {cell(line, point), cell(line + 1, point)};
  }

  template <int Axis>
  __forceinline__ void store(int line, int point, Complex value) const {
    if constexpr (Axis == axis_x) {
      reinterpret_cast<Complex&>(cell(point, line)) = value;
    } else {
      cell(line, point) = value.re;
      cell(line + 1, point) = value.im;
    }
  }

  [[nodiscard]] __forceinline__ Real& cell(int x, int p) const {
    return tables.state.cells[Offset{x} * AlongP::length + p];
  }
};

template <class Pass>
__forceinline__ void change_own_tile(const StageArguments& given) {
  static_assert(sizeof(Pass) <= shared_bytes);
  wait_for_earlier_kernels();
  shared_memory<Pass>().change_tile(InCard{given.tables}, given.stage, given.order, block_index());
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    change_along_x(Given<StageArguments> given) {
  change_own_tile<Drift>(given);
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    change_along_p(Given<StageArguments> given) {
  change_own_tile<Kick>(given);
}

}  // namespace wigner::kernels
