#include "observables/health.hpp"

#include <algorithm>

namespace wigner {
namespace {

bool doubts_the_grid(const Findings& findings) {
  return std::ranges::any_of(all_axes, [&](Axis axis) {
    return findings.has_warned_of(small_box(axis)) || findings.has_warned_of(few_points(axis));
  });
}

}  // namespace

void Health::observe(std::span<const Sums> sums, const Records& series) {
  grid_.observe(sums, findings_);
  series_.observe(series, findings_);
}

void Health::observe(const PerAxis<double>& spectral_tails, double time) {
  grid_.observe(spectral_tails, time, findings_);
}

std::vector<Warning> Health::judge() {
  std::vector<Warning> news;
  const auto consider = [&](const std::vector<Warning>& warnings) {
    for (const Warning& warning : warnings) {
      if (findings_.has_warned_of(warning.cause) || findings_.has_warned_of(norm_is_spent))
        continue;
      findings_.warnings.push_back(warning);
      news.push_back(warning);
    }
  };
  consider(series_.warnings(findings_));
  consider(grid_.warnings(findings_));
  if (!doubts_the_grid(findings_)) consider(series_.symptoms(findings_));
  return news;
}

}  // namespace wigner
