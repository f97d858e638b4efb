#pragma once

// The search for a grid and a step that meet the tolerance. docs/accuracy.md has the method.
// It depends on no clock, so one that is stopped and taken up again ends with the same result.

#include "simulation/accuracy/errors.hpp"
#include "simulation/accuracy/grids.hpp"

namespace wigner::accuracy {

/// Where the search stands.
struct Attempt {
  explicit Attempt(Description start)
      : description(std::move(start)),
        needs_pilots(description.accuracy.left_out.grid() || description.accuracy.left_out.step) {}

  Description description;
  bool needs_pilots;
  bool has_had_pilots = false;  ///< Only the first of them may make the grid smaller again.
  int number = 0;
  double last_excess = 0;        ///< Of the attempt before it, or 0.
  bool runs_to_the_end = false;  ///< Whatever its monitors show, as nothing better can run.
  bool is_an_extension = false;  ///< It holds finished results, so no other may replace it.
};

/// Calls visit(name, member) for all of an attempt but its description.
void for_each_field(auto& attempt, auto visit) {
  visit("attempt needs pilots", attempt.needs_pilots);
  visit("attempt has had pilots", attempt.has_had_pilots);
  visit("attempt number", attempt.number);
  visit("attempt last excess", attempt.last_excess);
  visit("attempt runs to the end", attempt.runs_to_the_end);
  visit("attempt is an extension", attempt.is_an_extension);
}

struct Verdict {
  std::vector<Error> errors;
  std::string shortfall;  ///< Why the tolerance is not met, and what it would take. Empty if it is.
};

/// Makes the runs of a search, in memory or on the disk.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Builds the simulation whose results are kept, with the trial among its observers from the
  /// start, and has the trial run it. It lasts until `drop_main`.
  virtual Ending run_main(const Attempt& attempt, Trial& trial) = 0;
  virtual void drop_main() = 0;
  /// A trial is to follow for which the memory may not hold the state of the main one too.
  virtual void free_main() = 0;

  /// The same for a pilot or a companion. Returns false if an observer has stopped it.
  virtual bool run_aside(const Attempt& attempt, Trial& trial) = 0;

  /// What the search changes, and why.
  virtual void note(const std::string& text) = 0;
};

/// Ends with the runner's main simulation as the result. Empty if an observer or health.action has
/// stopped it. Without a tolerance there is just that one run, and there are no errors.
std::optional<Verdict> search(Attempt attempt, Runner& runner);

/// Runs pilots until the grid holds the state to the end, and returns that grid with a stable step.
/// Empty if it was stopped. Throws a KeyError if the start itself cannot run.
std::optional<Description> explore(const Attempt& attempt, Runner& runner);

/// With enough steps to follow this rate of turning.
Description with_stable_steps(const Description& run, double rate);

/// As `examine_initial_state`, but a grid that the search would mend is a finding, and no error.
std::string examine_start(const Description& description, Effort effort, const Listener& listener);

/// Why this cannot run, or nothing.
std::optional<std::string> obstacle_to(const Description& description);

/// The largest grid on the way from that of `from` to this one that can run, which may be that
/// itself.
Description within_limits(const Description& from, const Grid& wanted);

/// "x from -8 to 8 on 64 points"
std::string describe_changes(const Description& from, const Description& to);

}  // namespace wigner::accuracy
