#pragma once

#include "initial/kinds.hpp"

namespace wigner::initial {

/// Has the state built in one field after another, until that is the mean field of its own density.
/// Throws a KeyError if it never is.
void settle(const Context& context, State& state,
            const std::function<void(const Expression& field)>& build);

/// A repulsion fills all wells up to the chemical potential, which no guess of the box knows.
void require_all_wells(const Equilibrium& equilibrium, const Context& context, State& state);

}  // namespace wigner::initial
