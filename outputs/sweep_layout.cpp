#include "observables/frames.hpp"
#include "observables/series.hpp"
#include "outputs/run_output.hpp"
#include "outputs/sweep_file.hpp"

namespace wigner {
namespace {

std::string last_part(const std::string& key) { return key.substr(key.rfind('.') + 1); }

std::string with_underscores(std::string key) {
  std::ranges::replace(key, '.', '_');
  return key;
}

Coordinate coordinate_of(const config::SweptKey& swept) {
  using enum Hdf5File::Element;
  const bool is_whole = config::find_key(swept.key)->takes_integers();
  Coordinate coordinate{.name = last_part(swept.key),
                        .key = swept.key,
                        .element = is_whole ? integer : float64,
                        .numbers = swept.numbers,
                        .texts = {}};
  if (swept.numbers.empty()) coordinate.element = text;
  for (double& number : coordinate.numbers) number = is_whole ? std::round(number) : number;
  for (const config::Scalar& value : swept.values) {
    const auto* const string = std::get_if<std::string>(&value);
    coordinate.texts.push_back(string != nullptr ? *string : config::to_text({value}));
  }
  return coordinate;
}

std::multiset<std::string> all_names(const SweepLayout& layout) {
  const std::vector<std::string> others = layout.names();
  std::multiset names(others.begin(), others.end());
  for (const Coordinate& coordinate : layout.coordinates) names.insert(coordinate.name);
  return names;
}

/// A coordinate whose name is taken gets its whole key, which may in turn take another's name.
void resolve_clashes(SweepLayout& layout) {
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    const std::multiset<std::string> names = all_names(layout);
    for (Coordinate& coordinate : layout.coordinates) {
      const std::string whole = with_underscores(coordinate.key);
      if (names.count(coordinate.name) == 1 || coordinate.name == whole) continue;
      coordinate.name = whole;
      has_changed = true;
    }
  }
}

std::vector<Quantity> series_of(const Description& description, const config::SweepTable& table) {
  const Series series(description);
  std::vector<Quantity> quantities = series.quantities();
  for (const CustomObservable& custom : description.observables.custom) {
    if (std::ranges::count(table.keys, custom.key, &config::SweptKey::key) == 0) continue;
    quantities[series.position_of(custom.name)].long_name = "what is swept as " + custom.key;
  }
  return quantities;
}

}  // namespace

SweepLayout layout_of(const config::Sweep& sweep) {
  const config::Config config = sweep.config_of(0);
  const Description& description = config.description;
  return config::locating_errors(config, [&] {
    std::vector<Quantity> of_frames = frame_quantities(description);
    std::erase_if(of_frames, [](const Quantity& quantity) { return !quantity.axes.empty(); });
    SweepLayout layout{.is_zip = sweep.table().is_zip,
                       .coordinates = {},
                       .groups = {{"time", series_of(description, sweep.table()), {}},
                                  {"frame_time", of_frames, {}}},
                       .errors = {}};
    const auto& swept = sweep.table().keys;
    if (description.accuracy.tolerance ||
        std::ranges::count(swept, "accuracy.tolerance", &config::SweptKey::key) > 0) {
      const auto add = [&](const std::string& name) {
        layout.errors.push_back({std::string(error_prefix) + name, long_name_of_error(name), {}});
      };
      for (const Timeseries& group : layout.groups) {
        for (const Quantity& quantity : group.quantities) {
          if (!is_monitored(quantity.name)) add(quantity.name);
        }
      }
      add("projections");
    }
    std::ranges::transform(sweep.table().keys, std::back_inserter(layout.coordinates),
                           coordinate_of);
    resolve_clashes(layout);

    const std::multiset<std::string> names = all_names(layout);
    const auto require_unique = [&](const std::string& name, const std::string& key) {
      if (names.count(name) == 1) return;
      throw KeyError(key,
                     fmt::format("sweep.h5 has another use for the name '{}'; rename this", name));
    };
    for (const CustomObservable& custom : description.observables.custom) {
      require_unique(custom.name, custom.key);
    }
    for (const Coordinate& coordinate : layout.coordinates) {
      require_unique(coordinate.name, coordinate.key);
    }
    return layout;
  });
}

}  // namespace wigner
