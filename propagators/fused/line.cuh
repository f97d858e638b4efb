#pragma once

// The transform of a line by several threads, and how a block shares out its lines.
// Generated: threads.

#include "propagators/fused/transform.cuh"

namespace wigner::kernels {

constexpr int warps = threads / warp_size;

/// A line of Groups x Sequences points, transformed in two rounds (Cooley and Tukey).
///
/// In the first round, a thread takes the points s + sequences j of the sequence s, and transforms
/// them into one value for each group. In the second round, a thread takes the values of the group
/// g, and transforms them into the modes g + groups j. Between the rounds the values lie in shared
/// memory, at slot(group, sequence), and the caller puts a barrier.
///
/// Twiddles[g sequences + s] = exp(-2 pi i g s/length).
template <int Groups, int Sequences, const Complex* Twiddles>
struct Line {
  static constexpr int groups = Groups;
  static constexpr int sequences = Sequences;
  static constexpr int length = Groups * Sequences;

  using Sequence = Complex[groups];
  using Group = Complex[sequences];

  static __forceinline__ int point(int sequence, int j) { return sequence + sequences * j; }
  static __forceinline__ int mode(int group, int j) { return group + groups * j; }

  template <class Slot>
  static __forceinline__ void first_forward(Sequence& values, int sequence, Slot slot) {
    transform<forward>(values);
    slot(0, sequence) = values[0];
#pragma unroll
    for (int group = 1; group < groups; ++group) {
      slot(group, sequence) = values[group] * Twiddles[group * sequences + sequence];
    }
  }

  template <class Slot>
  static __forceinline__ void first_backward(Sequence& values, int sequence, Slot slot) {
    values[0] = slot(0, sequence);
#pragma unroll
    for (int group = 1; group < groups; ++group) {
      values[group] = slot(group, sequence) * conjugate(Twiddles[group * sequences + sequence]);
    }
    transform<backward>(values);
  }

  /// The second round of one group in one direction, from source(j) to destination(j, value).
  template <int Sign, class Source, class Destination>
  static __forceinline__ void second(Source source, Destination destination) {
    Group values{};
#pragma unroll
    for (int j = 0; j < sequences; ++j) values[j] = source(j);
    transform<Sign>(values);
#pragma unroll
    for (int j = 0; j < sequences; ++j) destination(j, values[j]);
  }

  /// The second round there and back, with value = change(value, mode) for each mode in order
  /// between. If the slots hold the modes already, it only goes back.
  template <class Slot, class Change>
  static __forceinline__ void change_modes(int group, Slot slot, Change change,
                                           bool holds_modes = false) {
    Group modes{};
#pragma unroll
    for (int j = 0; j < sequences; ++j) modes[j] = slot(group, j);
    if (!holds_modes) transform<forward>(modes);
    second<backward>([&](int j) { return change(modes[j], mode(group, j)); },
                     [&](int j, Complex value) { slot(group, j) = value; });
  }
};

/// Calls work(line, part) for this thread's share of the sequences or groups of some lines.
/// Neighbouring threads take neighbouring lines, so that a warp reads few different twiddles,
/// unless `Along` has them take neighbouring parts of one line.
template <int Lines, int Parts, bool Along = false, class Work>
__forceinline__ void share_out(Work work) {
  constexpr int items = Lines * Parts;
#pragma unroll 1  // Interleaving the rounds would spill registers.
  for (int first = 0; first < items; first += threads) {
    const unsigned item = first + fresh_thread_index();
    if (items % threads != 0 && item >= items) break;
    if constexpr (Along) {
      work(item / Parts, item % Parts);
    } else {
      work(item % Lines, item / Lines);
    }
  }
}

/// The slots for `Lanes` lines that a block takes from the state. If the lines are contiguous, the
/// first rounds run along them so that their loads coalesce, and an odd pitch spreads the banks.
template <class Line, int Lanes, bool Contiguous>
struct Tile {
  Complex cells[Line::length][Contiguous ? Lanes | 1 : Lanes];

  __forceinline__ auto slots(int lane) {
    return [this, lane](int group, int sequence) -> Complex& {
      return cells[group * Line::sequences + sequence][lane];
    };
  }

  template <class Work>
  static __forceinline__ void for_each_sequence(Work work) {
    share_out<Lanes, Line::sequences, Contiguous>(work);
  }

  template <class Work>
  static __forceinline__ void for_each_group(Work work) {
    share_out<Lanes, Line::groups>(work);
  }
};

}  // namespace wigner::kernels
