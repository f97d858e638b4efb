#include "app/config/keys.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "app/config/toml_reader.hpp"
#include "core/expression/functions.hpp"
#include "core/grid.hpp"
#include "core/text.hpp"
#include "core/timeline.hpp"

namespace wigner::config {
namespace {

constexpr std::string_view state_prefix = "initial.";

std::vector<Key> make_keys() {
  using enum Kind;
  using enum Sign;
  const auto number = [](std::int64_t value) { return Value(value); };
  const auto text = [](const char* value) { return Value(std::string(value)); };
  const auto whole = [](std::string path, std::string_view meaning, std::optional<Value> fallback,
                        std::int64_t least, std::int64_t most, Kind kind = integer) {
    return Key{std::move(path), kind, meaning, std::move(fallback), any, least, most};
  };
  const auto one_of = [](std::string path, std::string_view meaning, std::optional<Value> fallback,
                         std::vector<std::string> choices) {
    return Key{std::move(path),   choice, meaning, std::move(fallback), any, 0, 0,
               std::move(choices)};
  };
  const auto on = [](std::string_view pattern, Axis axis) {
    return fmt::format(fmt::runtime(pattern), name_of(axis));
  };
  std::vector<Key> keys;
  const auto add = [&](Key key) { keys.push_back(std::move(key)); };

  // clang-format off
  add({"parameters.*", expression, "a name for use in expressions"});
  for (const Axis axis : all_axes) {
    add({on("grid.{}.min", axis), real, "the first point of the axis"});
    add({on("grid.{}.max", axis), real, "the end of the axis"});
    add(whole(on("grid.{}.points", axis), "the number of points", {}, 8, most_points));
    add({on("grid.{}.conjugate_max", axis), real, "the edge of the Fourier window", {}, positive});
  }
  add({"hamiltonian.hbar", real, "the reduced Planck constant", number(1), positive});
  add({"hamiltonian.mass", real_pair, "the mass", number(1), positive});
  add({"hamiltonian.charge", real, "the charge", number(1)});
  add({"hamiltonian.boltzmann", real, "Boltzmann's constant", number(1), positive});
  add({"hamiltonian.kinetic", expression, "the kinetic energy"});
  add({"hamiltonian.potential", expression, "the potential energy", text("0")});
  add(one_of("hamiltonian.dynamics", "the kind of dynamics", text("quantum"), {"quantum", "classical"}));
  add({"hamiltonian.magnetic_field", real, "the uniform magnetic field", number(0)});
  add({"environment.momentum_diffusion", real_pair, "the diffusion in momentum", number(0), not_negative});
  add({"environment.position_diffusion", real_pair, "the diffusion in position", number(0), not_negative});
  add({"environment.friction", real_pair, "the rate of friction", number(0), not_negative});
  add({"environment.temperature", real_pair, "the temperature of the bath", number(0), not_negative});
  add({"environment.absorption", expression, "the rate at which probability is removed", text("0")});
  add(one_of("initial.type", "the kind of initial state", {}, {"gaussian", "oscillator", "wavefunction", "wigner", "thermal", "ground", "file"}));
  add({"initial.weight", real, "the share of this state in the mixture", number(1), not_negative});
  for (const Axis axis : all_axes) add({on("initial.center.{}", axis), real, "the centre of the state", number(0)});
  for (const Axis axis : all_axes) add({on("initial.sigma.{}", axis), real, "the standard deviation of W", {}, positive});
  add({"initial.omega", real_pair, "the oscillator's angular frequency", {}, positive});
  add(whole("initial.level", "the oscillator's level", number(0), 0, functions::highest_laguerre_order, integer_pair));
  add({"initial.psi", expression, "the wavefunction"});
  add({"initial.w", expression, "the Wigner function"});
  add({"initial.temperature", real, "the temperature of the state", {}, positive});
  add({"initial.potential", expression, "the potential that holds the state"});
  add({"initial.path", path, "the snapshot to start from"});
  add({"time.end", real, "the time at which the run ends", {}, positive});
  add({"time.step", real, "the largest time step", {}, positive});
  add({"time.order", integer_choice, "the order of the splitting", number(2), any, 0, 0, {"2", "4"}});
  add(whole("observables.every", "the steps between measurements", number(1), 1, most_steps));
  add({"observables.custom.*", expression, "a function to average over W"});
  add({"observables.integrals.*", expression, "a function to integrate against W"});
  add({"output.directory", path, "where the results go"});
  add({"output.projection_interval", real, "the time between frames", {}, positive});
  add({"output.snapshot_interval", real, "the time between snapshots", {}, positive});
  add({"output.snapshots", boolean, "whether to store the full state", Value(true)});
  add(one_of("compute.propagator", "the propagator", text("auto"), {"auto", "fused", "cufft", "cpu"}));
  add(one_of("compute.precision", "the precision of the state", text("double"), {"double", "single"}));
  add(whole("compute.device", "the number of the GPU", number(0), 0, 1023));
  add(whole("compute.threads", "the number of CPU threads", number(0), 0, 1024));
  // clang-format on
  return keys;
}

/// Keys and tables that are refused for now.
constexpr std::array planned{"output.checkpoint_minutes", "health", "sweep"};

}  // namespace

std::span<const Key> all_keys() {
  static const std::vector<Key> keys = make_keys();
  return keys;
}

std::string_view state_number_in(std::string_view key) {
  if (!key.starts_with(state_prefix)) return {};
  key.remove_prefix(state_prefix.size());
  const std::string_view part = key.substr(0, key.find('.'));
  return part.find_first_not_of("0123456789") == std::string_view::npos ? part : "";
}

std::string without_state_number(std::string_view key) {
  const std::size_t digits = state_number_in(key).size();
  return std::string(key).erase(digits == 0 ? 0 : state_prefix.size() - 1,
                                digits == 0 ? 0 : digits + 1);
}

const Key* find_key(std::string_view given) {
  const std::string key = without_state_number(given);
  const auto found = std::ranges::find_if(all_keys(), [&](const Key& known) {
    if (!known.path.ends_with('*')) return known.path == key;
    return key.starts_with(std::string_view(known.path).substr(0, known.path.size() - 1));
  });
  return found == all_keys().end() ? nullptr : &*found;
}

std::string expectation(const Key& key) {
  const bool pair = key.kind == Kind::real_pair || key.kind == Kind::integer_pair;
  const std::string_view or_pair = pair ? ", or a pair [for x, for y]" : "";
  switch (key.kind) {
    case Kind::real:
    case Kind::real_pair: {
      constexpr std::array numbers{"a finite number", "a positive number", "a number of 0 or more"};
      return fmt::format("{} (or an expression of the parameters, in quotes){}",
                         numbers[static_cast<std::size_t>(key.sign)], or_pair);
    }
    case Kind::integer:
    case Kind::integer_pair:
      return fmt::format("an integer from {} to {}{}", key.least, key.most, or_pair);
    case Kind::expression: return "a finite number, or an expression in quotes";
    case Kind::boolean: return "true or false";
    case Kind::path: return "a path in quotes";
    case Kind::integer_choice: return format_list(key.choices, "or");
    case Kind::choice: break;
  }
  std::vector<std::string> quoted = key.choices;
  for (std::string& choice : quoted) choice = to_text({choice});
  return format_list(quoted, "or");
}

std::optional<std::string> refusal_as_planned(const Setting& setting) {
  for (const char* const key : planned) {
    if (lies_within(setting.key, key)) return "this is not supported yet; remove it";
  }
  return std::nullopt;
}

}  // namespace wigner::config
