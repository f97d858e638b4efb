#pragma once

#include "core/measurements.hpp"
#include "physics/equation.hpp"
#include "physics/findings.hpp"

namespace wigner {

/// Its name in the log.
inline std::string largest_name(const std::string& indicator) { return "largest " + indicator; }

/// How fast weight moves along an axis, which sets how often its edges must be summed.
struct Speeds {
  Speeds(Axis axis, std::span<const Flow> flows, const Description& description);

  Expression local;  ///< By Hamilton's equations.
  double top = 0;    ///< Of all flows on the grid. One that changes is sampled, and doubled.
  double bound;      ///< No pulse, however brief, takes `local` above it. It may be infinite.
};

/// Measures whether the grid still holds the state. For its limits see docs/validation.md.
class GridMonitor {
 public:
  explicit GridMonitor(const Description& description);

  [[nodiscard]] OccasionalProbes probes() const { return {probes_, stride_}; }

  /// With sums this often, nothing that the grid resolves can cross an edge between two of them.
  [[nodiscard]] Step steps_between_sums() const { return steps_between_sums_; }

  /// The share of the weight from which on the edge of an axis, or the end of a table, is a fault.
  [[nodiscard]] double limit_at_an_edge() const { return edges_[Axis::x].limit; }
  [[nodiscard]] double limit_beyond_a_table() const { return tails_[Axis::x].limit; }

  /// That the state is at the edge of the box.
  [[nodiscard]] Finding of_edge(Axis axis, double time) const;

  void observe(std::span<const Sums> sums, HealthLog& log) const;
  void observe(const PerAxis<double>& spectral_tails, double time, HealthLog& log) const;

  /// All that the statistics show, also if it has been said before.
  [[nodiscard]] std::vector<Finding> findings(const HealthLog& log) const;

 private:
  /// A number that grows as the grid fails on one axis.
  struct Indicator {
    std::string name;
    Axis axis;
    double limit;
    std::string name_of_largest = largest_name(name);

    void read(double value, double time, HealthLog& log) const;
    [[nodiscard]] double largest(const HealthLog& log) const;

    /// When it first passed its limit, or else when it was largest.
    [[nodiscard]] double time(const HealthLog& log) const;
  };

  [[nodiscard]] Finding of_spectrum(Axis axis, double time) const;

  Grid grid_;
  double step_size_;
  Precision precision_;
  Step steps_between_sums_;
  Step stride_;  ///< It divides those steps.
  Probes probes_;
  std::vector<Indicator> indicator_of_probe_;
  PerAxis<Indicator> edges_;
  PerAxis<Indicator> tails_;
  std::vector<Indicator> leaps_;
  std::vector<Indicator> tables_;
};

/// The largest value so far, and the axis that has had it.
struct Peak {
  double value = 0;
  Axis axis = Axis::x;
};

Peak peak_edge_weight(const HealthLog& log);
Peak peak_spectral_tail(const HealthLog& log);

}  // namespace wigner
