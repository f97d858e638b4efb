#pragma once

#include "propagators/slabs/slab.hpp"
#include "propagators/slabs/slab_plan.hpp"

namespace wigner::slabs {

/// This process's part of a propagator. All processes make each call together. Making it
/// exchanges nothing.
///
/// The number of a step decides how the state is split there, so a pause changes no bit.
class SlabStepper {
 public:
  /// The slab must outlive it.
  SlabStepper(const Problem& whole, Slab& slab, bool alternates);

  /// Where the propagator stands once a call is done.
  struct Moment {
    Timeline timeline;
    Step step = 0;
    double unit = 1;
  };

  // As in Propagator. The records are summed over all processes.

  void take_step(const Moment& now, double start, double end, Propagator::Kick parts);
  void open(const Moment& now, double time);
  void record_sums(const Moment& now, double time);
  std::vector<double> take_records();

 private:
  struct Part {
    std::shared_ptr<LocalState> state;
    std::unique_ptr<Propagator> propagator;
  };

  Propagator& ready(std::size_t part, const Moment& now);
  /// Brings the state to the split of that step, and returns the part with the kick.
  std::size_t settle_at(Step step);

  Slab& slab_;
  SlabPlan plan_;
  std::vector<Part> parts_;
  std::size_t terms_;
  std::vector<std::size_t> recorders_;  ///< The part that has each record.
};

}  // namespace wigner::slabs
