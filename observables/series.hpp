#pragma once

#include "core/measurements.hpp"
#include "physics/description.hpp"

namespace wigner {

/// The position of the integral of W among the probes.
inline constexpr std::size_t norm_probe = 0;

/// Before the name of a series, for that of its estimated error.
inline constexpr std::string_view error_prefix = "error_";

/// The quantities of observables.h5: which sums they need, and how they follow from them.
class Series {
 public:
  /// Throws a KeyError if the name of a custom observable is taken.
  explicit Series(const Description& description);

  [[nodiscard]] const Probes& probes() const { return probes_; }
  [[nodiscard]] const std::vector<Quantity>& quantities() const { return quantities_; }

  /// The position of a quantity in `quantities`, and in the values of a record.
  [[nodiscard]] std::size_t position_of(std::string_view name) const;

  /// The weights of the real and the imaginary part of a correlation's later operator, after 1.
  [[nodiscard]] const std::vector<Probes>& later_probes() const { return later_probes_; }

  [[nodiscard]] Records interpret(std::span<const Sums> sums) const;

 private:
  void add(std::string name, std::string long_name, Expression weight, bool divided_by_norm = true);

  void add_two_times(const Description& description);
  void require_free(const std::string& name, const std::string& key,
                    const Description& description) const;

  double planck_volume_;
  bool has_purity_;
  std::vector<Quantity> quantities_;  ///< One for each probe, those of two times, and any purity.
  Probes probes_;
  std::vector<Probes> later_probes_;
  std::vector<bool> divided_by_norm_;
};

/// Whether the state behind these sums is finite in every cell.
bool state_is_finite(const Sums& sums);

/// A weight such as (x p_y - y p_x)^2 as a sum of products f(x, y, t) g(p_x, p_y, t), which the
/// propagators sum with no pass of their own. It stays as it is if it has no such form, or if the
/// products would cancel, as those of (x - p_x)^2 do on a box far from the origin.
Expression multiplied_out(const Expression& weight, const Grid& grid, const Timeline& timeline);

}  // namespace wigner
