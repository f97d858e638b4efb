// Passes over the lines along one axis. Two real lines are packed as the parts of one complex line.
//
// `change_lines` is a whole stage that depends on only one other axis. A drift along x depends on
// p_x, and a shear along p_x on p_y.
//
//     W <- F^-1[ exp(i phase - damping)(wave number, other coordinate) F[W] ]
//
// Such a stage maps real lines to real lines, so two with the same factors need no unpacking.
//
// `forward_lines` and `backward_lines` are the transforms of the columns on either side of rows.cu.
//
// Generated: line_axis, line_groups, line_sequences, line_twiddles, stride, partner (the distance
// between the lines of a pair), pairs, lanes, resident_blocks, shared_bytes, changes_modes; and if
// that is true other_axis, other_points, other_stride, phase(at), damping(at).

#include "propagators/fused/arguments.hpp"
#include "propagators/fused/factor.cuh"
#include "propagators/fused/line.cuh"

namespace wigner::kernels {

using PairedLine = Line<line_groups, line_sequences, line_twiddles>;
using Pairs = Tile<PairedLine, lanes, stride == 1>;
static_assert(sizeof(Pairs) <= shared_bytes);

constexpr int length = PairedLine::length;

/// The two lines in one lane of this block's tile.
class Pair {
 public:
  __forceinline__ Pair(const StateView& state, int lane) : number_(block_index() * lanes + lane) {
    constexpr unsigned lines_apart = partner > stride ? partner / length : partner;
    const unsigned line = number_ / lines_apart * 2 * lines_apart + number_ % lines_apart;
    start_ = static_cast<unsigned long long>(line / stride) * stride * length + line % stride;
    cells_ = state.cells + start_;
  }

  [[nodiscard]] __forceinline__ bool exists() const {
    return pairs % lanes == 0 || number_ < pairs;
  }

  [[nodiscard]] __forceinline__ int index_on_other_axis() const {
    return static_cast<int>(start_ / other_stride % other_points);
  }

  [[nodiscard]] __forceinline__ Complex load(int point) const {
    const Real* const cell = cells_ + Offset{point} * stride;
    if constexpr (partner == 1) return *reinterpret_cast<const Complex*>(cell);
    return {cell[0], cell[partner]};
  }

  __forceinline__ void store(int point, Complex value) const {
    Real* const cell = cells_ + Offset{point} * stride;
    if constexpr (partner == 1) {
      *reinterpret_cast<Complex*>(cell) = value;
    } else {
      cell[0] = value.re;
      cell[partner] = value.im;
    }
  }

 private:
  unsigned number_;
  unsigned long long start_;
  Real* cells_;
};

__forceinline__ void load_sequences(Pairs& tile, const StateView& state) {
  Pairs::for_each_sequence([&](int lane, int sequence) {
    const Pair pair(state, lane);
    if (!pair.exists()) return;
    PairedLine::Sequence values{};
#pragma unroll
    for (int j = 0; j < line_groups; ++j) values[j] = pair.load(PairedLine::point(sequence, j));
    PairedLine::first_forward(values, sequence, tile.slots(lane));
  });
}

__forceinline__ void store_sequences(Pairs& tile, const StateView& state) {
  Pairs::for_each_sequence([&](int lane, int sequence) {
    const Pair pair(state, lane);
    if (!pair.exists()) return;
    PairedLine::Sequence values{};
    PairedLine::first_backward(values, sequence, tile.slots(lane));
#pragma unroll
    for (int j = 0; j < line_groups; ++j) pair.store(PairedLine::point(sequence, j), values[j]);
  });
}

/// Calls work(pair, group, slot) for this thread's share of a second round.
template <class Work>
__forceinline__ void for_each_group(Pairs& tile, const StateView& state, Work work) {
  Pairs::for_each_group([&](int lane, int group) {
    const Pair pair(state, lane);
    if (pair.exists()) work(pair, group, tile.slots(lane));
  });
}

/// One thread for each factor.
extern "C" __global__ void tabulate_factors(Given<PassArguments> given) {
  [[maybe_unused]] const auto entry = static_cast<int>(global_index());
  if (!changes_modes || entry >= length * other_points) return;
  Point at(given.time);
  at.place(given.state.grid, line_axis, entry / other_points);
  at.place(given.state.grid, other_axis, entry % other_points);
  static_cast<Factor*>(given.factors)[entry] = Factor::of(damping(at), phase(at));
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    change_lines(Given<PassArguments> given) {
  if constexpr (!changes_modes) return;
  auto& tile = shared_memory<Pairs>();
  wait_for_earlier_kernels();
  load_sequences(tile, given.state);
  __syncthreads();
  for_each_group(tile, given.state, [&](const Pair& pair, int group, auto slot) {
    const Factor* const factors = static_cast<Factor*>(given.factors) + pair.index_on_other_axis();
    PairedLine::change_modes(group, slot, [&](Complex value, int mode) {
      return times_constant(value * factors[mode * other_points], 1.0 / length);
    });
  });
  __syncthreads();
  store_sequences(tile, given.state);
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    forward_lines(Given<PassArguments> given) {
  if constexpr (changes_modes) return;
  auto& tile = shared_memory<Pairs>();
  wait_for_earlier_kernels();
  load_sequences(tile, given.state);
  __syncthreads();
  for_each_group(tile, given.state, [&](const Pair& pair, int group, auto slot) {
    PairedLine::second<forward>(
        [&](int j) { return slot(group, j); },
        [&](int j, Complex value) { pair.store(PairedLine::mode(group, j), value); });
  });
}

extern "C" __global__ void __launch_bounds__(threads, resident_blocks)
    backward_lines(Given<PassArguments> given) {
  if constexpr (changes_modes) return;
  auto& tile = shared_memory<Pairs>();
  wait_for_earlier_kernels();
  for_each_group(tile, given.state, [&](const Pair& pair, int group, auto slot) {
    PairedLine::second<backward>([&](int j) { return pair.load(PairedLine::mode(group, j)); },
                                 [&](int j, Complex value) { slot(group, j) = value; });
  });
  __syncthreads();
  store_sequences(tile, given.state);
}

}  // namespace wigner::kernels
