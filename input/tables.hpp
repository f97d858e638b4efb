#pragma once

// The readers of the tables that hold the physics. Every fault is a KeyError.

#include "input/scope.hpp"
#include "physics/description.hpp"

namespace wigner::config {

Grid read_grid(Document& document, Scope& scope);
Hamiltonian read_hamiltonian(Document& document, Scope& scope, const Grid& grid);
Environment read_environment(Document& document, Scope& scope, const Grid& grid);

/// The Hamiltonian is that of the start. `folder` is that of the config, from which a path starts.
std::vector<Component> read_initial(Document& document, Scope& scope, const Grid& grid,
                                    const Hamiltonian& hamiltonian,
                                    const std::filesystem::path& folder);

}  // namespace wigner::config
