#pragma once

#include <span>
#include <vector>

#include "core/description.hpp"
#include "core/findings.hpp"
#include "core/measurements.hpp"

namespace wigner {

/// Watches whether the grid still holds the state. docs/health.md has the evidence for its limits.
class GridWatch {
 public:
  explicit GridWatch(const Description& description);

  [[nodiscard]] OccasionalProbes probes() const { return {probes_, stride_}; }

  /// With sums this often, nothing that the grid resolves can cross an edge between two of them.
  [[nodiscard]] Step steps_between_sums() const { return steps_between_sums_; }

  void observe(std::span<const Sums> sums, Findings& findings) const;
  void observe(const PerAxis<double>& spectral_tails, double time, Findings& findings) const;

  /// All that the tallies show, also if it has been said before.
  [[nodiscard]] std::vector<Warning> warnings(const Findings& findings) const;

 private:
  /// A number that grows as the grid fails on one axis.
  struct Gauge {
    std::string name;
    Axis axis;
    double limit;

    void read(double value, double time, Findings& findings) const;
    [[nodiscard]] double largest(const Findings& findings) const;

    /// When it first passed its limit, or else when it was largest.
    [[nodiscard]] double time(const Findings& findings) const;
  };

  [[nodiscard]] std::string of_edge(Axis axis, double time) const;
  [[nodiscard]] std::string of_spectrum(Axis axis, double time) const;
  [[nodiscard]] std::string of_leap(Axis axis, double time) const;

  Grid grid_;
  Timeline timeline_;
  Precision precision_;
  Step steps_between_sums_;
  Step stride_;  ///< It divides those steps.
  Probes probes_;
  std::vector<Gauge> gauge_of_probe_;
  PerAxis<Gauge> edges_;
  PerAxis<Gauge> tails_;
  std::vector<Gauge> leaps_;
};

/// The largest value so far, and the axis that has had it.
struct Peak {
  double value = 0;
  Axis axis = Axis::x;
};

Peak peak_edge_weight(const Findings& findings);
Peak peak_spectral_tail(const Findings& findings);

}  // namespace wigner
