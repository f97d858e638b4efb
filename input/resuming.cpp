#include "input/resuming.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "input/toml_reader.hpp"

namespace wigner::config {
namespace {

/// A parameter counts through the keys that use it, and a table by its content.
bool is_free(std::string_view key) {
  constexpr std::array free{"parameters",         "tables",         "time.end",
                            "observables.every",  "output",         "health",
                            "compute.propagator", "compute.device", "compute.threads",
                            "accuracy.max_cells"};
  return std::ranges::any_of(free, [&](const char* table) { return lies_within(key, table); });
}

std::string text_of(const Config& config, const std::string& key) {
  const auto found = config.document.taken().find(key);
  return found == config.document.taken().end() ? "left out" : to_text(found->second);
}

bool means_the_same(const std::string& key, const Config& config, const Config& stored) {
  const auto& now = config.document.taken();
  const auto& then = stored.document.taken();
  if (!now.contains(key) || !then.contains(key)) return false;
  if (config.meanings.contains(key) && stored.meanings.contains(key)) {
    return std::ranges::equal(config.meanings.at(key), stored.meanings.at(key), is_same_tree);
  }
  return find_key(key)->kind == Kind::path || text_of(config, key) == text_of(stored, key);
}

/// The key itself, and the parameters that it needs.
std::vector<std::string> needs_of(const std::string& key, const Config& config) {
  std::vector needs{key};
  std::set seen{key};
  const auto& taken = config.document.taken();
  for (std::size_t i = 0; i < needs.size() && config.meanings.contains(key); ++i) {
    if (!taken.contains(needs[i])) continue;
    for (const Scalar& item : taken.at(needs[i]).items) {
      for (const std::string& name : names_in(key, item)) {
        if (seen.insert("parameters." + name).second) needs.push_back("parameters." + name);
      }
    }
  }
  return needs;
}

[[noreturn]] void refuse(const std::string& key, const Config& config, const Config& stored) {
  constexpr std::size_t longest_quote = 200;
  const std::vector<std::string> needs = needs_of(key, config);
  const auto rewritten = std::ranges::find_if(needs, [&](const std::string& need) {
    return text_of(config, need) != text_of(stored, need);
  });
  const std::string& part = rewritten == needs.end() ? key : *rewritten;
  throw KeyError(part,
                 fmt::format("{}cannot change when a run is resumed, and is {} in the stored one. "
                             "Restore it, or start anew with --overwrite or another --output",
                             part == key ? "this " : fmt::format("this enters {}, so it ", key),
                             text_of(stored, part).substr(0, longest_quote)));
}

/// The run's own config.toml has all choices written out, and the search must still be free to
/// change those that it has made itself.
void restore_freedom(Config& config, const Config& stored, const Config& as_given) {
  Accuracy& accuracy = config.description.accuracy;
  const Accuracy& first = as_given.description.accuracy;
  accuracy.left_out = first.left_out;
  accuracy.left_out.projection_interval &= config.description.output.projection_interval ==
                                           stored.description.output.projection_interval;
  accuracy.as_written = first.as_written;
  if (!config.document.has("accuracy.max_cells")) accuracy.max_cells = first.max_cells;
}

Config parse_as_given(const std::string& text, const Config& stored) {
  return Source{"config_as_given", text, {}, stored.stored_tables}.parse();
}

}  // namespace

void require_same_run(const Config& config, const Config& stored) {
  // In the order of the manual, a key comes before those whose meaning or presence follows from it.
  std::set<std::pair<const Key*, std::string>> keys;
  for (const Config* const either : {&config, &stored}) {
    for (const auto& [key, value] : either->document.taken()) keys.emplace(find_key(key), key);
  }
  for (const auto& [known, key] : keys) {
    if (!is_free(key) && !means_the_same(key, config, stored)) refuse(key, config, stored);
  }
}

void take_over_choices(Config& config, const Config& stored, const std::string& as_given) {
  Description& now = config.description;
  const Description& then = stored.description;
  if (!now.accuracy.tolerance) return;
  std::vector<std::string> keys{"time.order"};
  if (!then.accuracy.tolerance) {
    if (config.document.has("accuracy.tolerance") || now.accuracy.awaits_choices) return;
    if (!now.accuracy.left_out.order) keys.clear();
    keys.emplace_back("accuracy.tolerance");
    now.order = now.accuracy.left_out.order ? then.order : now.order;
    now.accuracy = {};
    config.unused.emplace_back("the stored run has no tolerance, so it goes on without one");
  } else {
    try {
      require_same_run(config, stored);
      if (!as_given.empty()) restore_freedom(config, stored, parse_as_given(as_given, stored));
      return;
    } catch (const KeyError&) {
      if (!as_given.empty()) require_same_run(config, parse_as_given(as_given, stored));
    }
    keys.insert(keys.end(), {"time.step", "time.substeps"});
    for (const auto& [key, meaning] : stored.meanings) {
      if (lies_within(key, "grid")) keys.push_back(key);
    }
    now.observables.every = now.observables.every / now.timeline.substeps * then.timeline.substeps;
    const double end = now.timeline.end;
    std::tie(now.grid, now.timeline, now.order) = std::tie(then.grid, then.timeline, then.order);
    now.timeline.end = end;
    now.accuracy.awaits_choices = false;
  }
  for (const std::string& key : keys) {
    config.document.restate(key, stored.document.taken().at(key));
    config.meanings.erase(key);
    if (stored.meanings.contains(key)) config.meanings[key] = stored.meanings.at(key);
  }
}

void require_same_output(const Config& config, const Config& stored) {
  for (const std::string key : {"observables.every", "output.projection_interval",
                                "output.snapshot_interval", "output.snapshots"}) {
    if (!config.document.has(key) || means_the_same(key, config, stored)) continue;
    throw KeyError(
        key,
        fmt::format("the stored run has finished, and this was {} in it. Restore it, extend the "
                    "run with a later time.end, or start anew with --overwrite or another --output",
                    text_of(stored, key)));
  }
}

void prepare_update(Config& next, const Config& current) {
  std::map<std::string, bool> is_still_needed;
  for (const auto& [key, value] : next.document.taken()) {
    if (lies_within(key, "parameters")) continue;
    for (const std::string& need : needs_of(key, next))
      is_still_needed[need] |= !lies_within(key, "initial") && key != "time.start";
  }
  for (const auto& [key, is_needed] : is_still_needed) {
    if (is_needed || text_of(next, key) == text_of(current, key)) continue;
    throw KeyError(key, "this acts only on the start, which is past; set W instead");
  }
  const bool stays =
      means_the_same("time.step", next, current) && means_the_same("time.substeps", next, current);
  next.description.timeline.step_size =
      stays ? current.description.timeline.step_size
            : next.meanings.at("time.step").front().value() /
                  static_cast<double>(next.description.timeline.substeps);
}

void keep_stored_intervals(Config& config, const Config& stored) {
  const auto keep = [&](const std::string& key, auto& value, auto stored_value) {
    if (config.document.has(key)) return;
    value = stored_value;
    config.document.suggest(key, {stored_value});
  };
  Description& now = config.description;
  const Description& then = stored.description;
  if (!config.document.has("observables.every")) now.observables.every = then.observables.every;
  config.document.suggest("observables.every", {then.observables.every / then.timeline.substeps});
  keep("output.projection_interval", now.output.projection_interval,
       then.output.projection_interval);
  if (const auto interval = then.output.snapshot_interval) {
    keep("output.snapshot_interval", now.output.snapshot_interval, *interval);
  }
}

}  // namespace wigner::config
