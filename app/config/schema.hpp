#pragma once

// The table of keys, for editors and for readers.

#include <string>

namespace wigner::config {

/// A JSON Schema of draft 7. It passes every valid config, and knows nothing of expressions.
std::string json_schema();

/// docs/keys.md
std::string reference_page();

}  // namespace wigner::config
