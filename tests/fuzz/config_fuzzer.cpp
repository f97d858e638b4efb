// Any bytes are a config or an InputError. A config's resolved text is the same run again, and
// a frozen sweep the same sweep.
// What follows the byte 0x01 is an argument of --set.

#include <cstdint>
#include <stdexcept>

#include "input/config.hpp"
#include "input/resuming.hpp"
#include "input/sweep.hpp"

namespace wigner::config {
namespace {

void examine(const Sweep& sweep) {
  const std::string last_run = sweep.config_of(sweep.count() - 1).document.resolved_text();
  const Sweep frozen({"config.toml", sweep.frozen_text(), {}});
  if (frozen.difference_from(sweep) ||
      frozen.config_of(sweep.count() - 1).document.resolved_text() != last_run) {
    throw std::logic_error("it freezes to another sweep");
  }
}

std::optional<Config> read(std::string_view bytes) {
  const std::size_t cut = bytes.find('\x01');
  std::vector<std::string> overrides;
  if (cut != std::string_view::npos) overrides.emplace_back(bytes.substr(cut + 1));
  try {
    const std::string text = decode_text(std::string(bytes.substr(0, cut)), "run.toml");
    Config config = parse_config(text, "run.toml", overrides);
    if (config.sweep) examine(Sweep({"run.toml", text, overrides}));
    return config;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void examine(std::string_view bytes) {
  const std::optional<Config> config = read(bytes);
  if (!config) return;
  const std::string resolved = config->document.resolved_text();
  const Config again = parse_config(resolved, "config.toml");
  require_same_run(again, *config);
  if (again.document.resolved_text() != resolved) throw std::logic_error("it resolves otherwise");
}

}  // namespace
}  // namespace wigner::config

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  wigner::config::examine({reinterpret_cast<const char*>(data), size});
  return 0;
}
