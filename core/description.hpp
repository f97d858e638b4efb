#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/expression/expression.hpp"
#include "core/grid.hpp"
#include "core/timeline.hpp"

namespace wigner {

struct Hamiltonian {
  double hbar = 1;
  Expression kinetic;    ///< K(p_x, p_y, t)
  Expression potential;  ///< V(x, y, t)
};

struct Environment {
  PerAxis<double> diffusion;  ///< dW/dt gains diffusion[a] d2W/da2.
};

/// In each degree of freedom, W is proportional to (-1)^n exp(-u/2) L_n(u), with n the level and
/// u = (q - center)^2/sigma_q^2 + (p - center)^2/sigma_p^2. Level 0 is a Gaussian.
struct Packet {
  PerAxis<double> center;
  PerAxis<double> sigma;
  std::array<int, freedoms.size()> level{};
};

struct CustomObservable {
  std::string key;  ///< Where the config defines it.
  std::string name;
  std::string text;
  Expression weight;
  bool divided_by_norm = true;
};

struct Observables {
  Step every = 1;
  std::vector<CustomObservable> custom;
};

struct Output {
  std::filesystem::path directory;
  double projection_interval = 1;
  std::optional<double> snapshot_interval;
  bool snapshots = true;
};

enum class PropagatorKind : std::uint8_t { fused, cufft, cpu };

inline constexpr std::array all_propagator_kinds{PropagatorKind::fused, PropagatorKind::cufft,
                                                 PropagatorKind::cpu};

constexpr std::string_view name_of(PropagatorKind kind) {
  return std::array{"fused", "cufft", "cpu"}[static_cast<std::size_t>(kind)];
}

struct Compute {
  std::optional<PropagatorKind> propagator;  ///< Empty for "auto".
  int device = 0;
  int threads = 0;  ///< 0 for all the cores this process may use.
};

/// A run, as a valid config describes it.
struct Description {
  Grid grid;
  Hamiltonian hamiltonian;
  Environment environment;
  Packet initial;
  Timeline timeline;
  Observables observables;
  Output output;
  Compute compute;
};

}  // namespace wigner
