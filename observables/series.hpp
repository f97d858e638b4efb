#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/description.hpp"
#include "core/measurements.hpp"

namespace wigner {

/// The position of the integral of W among the probes.
inline constexpr std::size_t norm_probe = 0;

/// The quantities of observables.h5: which sums they need, and how they follow from them.
class Series {
 public:
  /// Throws a KeyError if the name of a custom observable is taken.
  explicit Series(const Description& description);

  [[nodiscard]] const Probes& probes() const { return probes_; }
  [[nodiscard]] const std::vector<Quantity>& quantities() const { return quantities_; }

  /// The position of a quantity in `quantities`, and in the values of a record.
  [[nodiscard]] std::size_t position_of(std::string_view name) const;

  /// Of the sums at those steps that `observables.every` asks for.
  [[nodiscard]] Records interpret(std::span<const Sums> sums) const;

 private:
  void add(std::string name, std::string long_name, Expression weight, bool divided_by_norm = true);

  Timeline timeline_;
  Step every_;
  double planck_volume_;
  std::vector<Quantity> quantities_;  ///< One for each probe, then the purity.
  Probes probes_;
  std::vector<bool> divided_by_norm_;
};

/// Whether the state behind these sums is finite in every cell.
bool state_is_finite(const Sums& sums);

}  // namespace wigner
