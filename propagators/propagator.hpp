#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/measurements.hpp"
#include "core/scheme.hpp"
#include "propagators/factored_probes.hpp"
#include "propagators/real.hpp"

namespace wigner {

/// All that a propagator is told. It names no physical term and no observable.
struct Problem {
  Grid grid;
  Scheme scheme;
  FactoredProbes probes;
};

/// Where `advance` leaves the state.
enum class Landing : std::uint8_t {
  whole_step,  ///< Ready to be looked at.
  in_flight,   ///< With the next step's opening half kick merged in, which saves a pass.
};

/// The sum over the middle index of an array (outer, length, inner).
struct AxisSum {
  Index outer = 1;
  Index length = 1;
  Index inner = 1;
};

/// The size of the largest marginal that `project` forms.
Index marginal_cells(const Grid& grid);

/// Holds the state and steps it. This class orders the stages; a back end carries them out.
class Propagator {
 public:
  explicit Propagator(Problem problem) : problem_(std::move(problem)) {}
  Propagator(const Propagator&) = delete;
  Propagator& operator=(const Propagator&) = delete;
  virtual ~Propagator() = default;

  [[nodiscard]] Step step() const { return step_; }

  /// Steps on to `last` with no round trip to the host. Returns the sums at the steps on the way
  /// that are multiples of `every`, and at the end of the timeline.
  std::vector<Sums> advance(Step last, Step every, Landing landing);

  // The rest needs the state at a whole step. Cells are numbered in the order of memory.

  void fill(const Expression& w);
  void write(Index first_cell, std::span<const Real> values);
  void read(Index first_cell, std::span<Real> values);
  Sums measure();
  CellSums project();

 protected:
  /// What one pass does around the whole step at some time, in this order.
  struct Kick {
    bool close = false;   ///< The half kick that ends the step before.
    bool record = false;  ///< As `record_sums`.
    bool open = false;    ///< The half kick that begins the step after.
  };

  [[nodiscard]] const Problem& problem() const { return problem_; }

  /// Carries out a recording kick in three parts, for a back end that cannot merge them.
  void kick_around_record(double time, Kick parts);

 private:
  virtual void kick(double time, Kick parts) = 0;
  virtual void apply_inner(std::size_t stage, double time) = 0;

  /// Queues the sum of each term of the probes.
  virtual void record_sums(double time) = 0;

  /// Waits for all work, and hands over the sums queued since the last call, record by record.
  virtual std::vector<double> take_records() = 0;

  virtual void fill_state(const Expression& w) = 0;
  virtual void write_cells(Index first_cell, std::span<const Real> values) = 0;
  virtual void read_cells(Index first_cell, std::span<Real> values) = 0;

  /// The sum of W over each momentum plane, followed by that of max(-W, 0) over each.
  virtual std::vector<double> sum_planes() = 0;

  /// Sums the state over one axis and keeps the result, for `sum_marginal` to sum over another.
  virtual void form_marginal(const AxisSum& shape) = 0;
  virtual std::vector<double> sum_marginal(const AxisSum& shape) = 0;

  void require_whole_step() const;
  void require_cells(Index first_cell, std::size_t count) const;
  std::vector<Sums> collect(std::span<const Step> steps);

  Problem problem_;
  Step step_ = 0;
  Landing landing_ = Landing::whole_step;
};

}  // namespace wigner
