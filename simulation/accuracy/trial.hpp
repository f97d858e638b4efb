#pragma once

// A trial is one run of the search for a tolerance. It keeps enough to be compared with another,
// and to show what its grid lacks.

#include "simulation/simulation.hpp"

namespace wigner::accuracy {

/// The projections at one time, on some points across the state.
struct Sample {
  double time = 0;
  PerAxis<std::vector<double>> points;
  std::vector<double> values;  ///< Plane by plane.
  std::vector<double> peaks;   ///< The largest size in the plane of each value.
};

/// The largest sizes along one axis in any frame and projection, as fractions of their peaks.
struct Profile {
  std::vector<double> heights;   ///< At each point.
  std::vector<double> spectrum;  ///< At each mode from 0 on.

  // From where it first rises above this height to where it last falls below it.
  [[nodiscard]] Interval span_above(double height, const AxisGrid& axis) const;
  [[nodiscard]] double wave_above(double height, const AxisGrid& axis) const;
};

struct Measured {
  Records rows;    ///< Some of them.
  Records frames;  ///< The single numbers of the samples.
  std::vector<Sample> samples;
  PerAxis<Profile> profiles;

  /// Of each series, a bound from below on the largest sqrt(<O^2>).
  std::vector<double> scales;
  double highest_potential = -HUGE_VAL;  ///< Wherever the state has been.
  double highest_purity = 0;

  /// The causes of the findings that a larger grid would mend.
  std::vector<std::string> faults;
  double first_fault_time = -HUGE_VAL;  ///< Of the last frame before the first of them.
  double last_time = -HUGE_VAL;         ///< Of the last frame.
};

enum class Role : std::uint8_t {
  main,       ///< Its results are those of the run.
  pilot,      ///< Finds where the state goes.
  companion,  ///< Is compared with the main one.
};

/// The height of a state at the edges of a grid that the solver chooses.
double edge_height(const Description& description);

/// The rows that trials are compared at lie this far apart.
double interval_of_rows(const Description& main);

class Trial final : public Observer {
 public:
  Trial(Role given, Description run) : role(given), description(std::move(run)) {}

  /// Advances to the end, unless the trial gives up or another observer stops it.
  Ending run(Simulation& simulation) const;

  [[nodiscard]] bool has_given_up() const { return may_give_up && !measured.faults.empty(); }

  void on_setup(const Setup& setup) override;
  void on_finding(const Finding& finding) override;
  void on_rows(const Records& rows) override;
  void on_frame(const Records& frame) override;
  bool wants_stop() override { return has_given_up(); }

  Role role;
  Description description;
  std::string label;  ///< For the progress.
  bool may_give_up = false;
  double row_interval = 0;
  const Measured* reference = nullptr;  ///< For a companion: it samples where this has.

  Measured measured;
  std::vector<Finding> findings;  ///< All of them, with their remedies.

 private:
  [[nodiscard]] bool is_a_multiple(double time, double interval) const;
  void sample(const Records& frame, const PerAxis<Profile>& profiles);

  double edge_height_ = 0;
  Probes
      probes_;  ///< One for each series, and then the sizes of the operators of each correlation.
  std::size_t first_custom_ = 0;
  Expression potential_;
};

/// Whether a larger grid would mend it.
bool is_mendable(const Finding& finding);

PerAxis<Profile> profiles_of(const Records& frame, const Grid& grid);

/// Raises the scales and the highest potential to those of this frame.
void raise_scales(const Records& frame, const Probes& probes, std::size_t first_custom,
                  const Expression& potential, const Description& description, Measured& measured);

}  // namespace wigner::accuracy
