#pragma once

// Each kind of state, in a file of its own. `check` needs no state in memory. `build` leaves W with
// the integral 1, and checks what can only be seen then.

#include <fmt/format.h>

#include "core/errors.hpp"
#include "initial/initial_state.hpp"

namespace wigner::initial {

/// The run that a state is made for.
struct Context {
  const Grid& grid;
  const Hamiltonian& hamiltonian;
  const std::string& table;  ///< "initial", or "initial.1" in a mixture.
  const Listener& listener;

  [[nodiscard]] std::string key(std::string_view name) const {
    return fmt::format("{}.{}", table, name);
  }

  void warn(const std::string& text, std::string cause = "initial state") const {
    listener.warning(
        {std::move(cause), table == "initial" ? text : fmt::format("{}: {}", table, text)});
  }

  void warn(const std::vector<Warning>& warnings) const {
    for (const auto& [cause, text] : warnings) warn(text, cause);
  }

  /// Blames the state as a whole, with each cause on a line of its own.
  [[noreturn]] void refuse(std::string message, const std::vector<Warning>& causes) const {
    for (const Warning& cause : causes) message += "\n    " + cause.text;
    throw KeyError(table, message);
  }
};

void check(const Packet& packet, const Context& context);
void check(const Wavefunction& wavefunction, const Context& context);
void check(const WignerFunction& function, const Context& context);
void check(const Equilibrium& equilibrium, const Context& context);
void check(const StoredState& stored, const Context& context);

void build(const Packet& packet, const Context& context, State& state);
void build(const Wavefunction& wavefunction, const Context& context, State& state);
void build(const WignerFunction& function, const Context& context, State& state);
void build(const StoredState& stored, const Context& context, State& state);
void build(const Equilibrium& equilibrium, const Context& context, State& state,
           const Backend& backend);

/// The main memory that `build` takes for interpolating.
double host_bytes(const StoredState& stored, const Context& context);

}  // namespace wigner::initial
