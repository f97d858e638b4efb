#include "outputs/checkpoint.hpp"

#include <fmt/format.h>

#include <charconv>
#include <sstream>

namespace wigner {
namespace {

constexpr const char* damaged = "it is damaged, as its checksum shows";

/// Calls visit(name, member) for each member that is one line of the text.
void for_each_field(auto& checkpoint, auto visit) {
  auto& [timeline, step, is_half_kick_ahead, log] = checkpoint.progress;
  visit("step", step);
  visit("in_flight", is_half_kick_ahead);
  visit("step_size", timeline.step_size);
  visit("first_step", timeline.first);
  visit("first_time", timeline.first_time);
  visit("last_step", timeline.steps);
  visit("last_time", timeline.end);
  visit("series", checkpoint.counts.series);
  visit("frames", checkpoint.counts.frames);
  visit("snapshots", checkpoint.counts.snapshots);
  visit("is_a_snapshot", checkpoint.is_a_snapshot);
  visit("unit", checkpoint.unit);
  visit("stored_precision", checkpoint.stored_precision);
  visit("state_checksum", checkpoint.state_checksum);
}

/// A double gets the fewest digits that read back to the same bits.
std::string spelled(const auto& value) { return fmt::format("{}", value); }
std::string spelled(Precision precision) { return std::string(name_of(precision)); }

void parse(const std::string& text, std::string& value) { value = text; }
void parse(const std::string& text, bool& value) { value = text == spelled(true); }

void parse(const std::string& text, Precision& value) {
  value = text == name_of(Precision::float32) ? Precision::float32 : Precision::float64;
}

void parse(const std::string& text, auto& number) {
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc{}) return;
  throw ReadError(fmt::format("its attribute checkpoint has '{}' for a number", text));
}

std::string text_of(const Checkpoint& checkpoint) {
  std::string text;
  for_each_field(checkpoint, [&](std::string_view name, const auto& value) {
    text += fmt::format("{}\t{}\n", name, spelled(value));
  });
  for (const double unit : checkpoint.other_units) text += fmt::format("other_unit\t{}\n", unit);
  for (const auto& [name, value] : checkpoint.progress.health.statistics) {
    text += fmt::format("tally\t{}\t{}\n", name, value);
  }
  for (const Finding& warning : checkpoint.progress.health.findings) {
    text += fmt::format("warning\t{}\t{}\n", warning.cause, describe(warning));
  }
  return text;
}

Checkpoint checkpoint_of(const std::string& text) {
  Checkpoint checkpoint;
  HealthLog& log = checkpoint.progress.health;
  std::map<std::string, std::string> fields;
  std::istringstream lines(text);
  for (std::string kind, name, value; std::getline(lines, kind, '\t');) {
    if (kind == "tally" || kind == "warning") std::getline(lines, name, '\t');
    std::getline(lines, value);
    if (kind == "tally") {
      parse(value, log.statistics[name]);
    } else if (kind == "other_unit") {
      parse(value, checkpoint.other_units.emplace_back());
    } else if (kind == "warning") {
      log.findings.push_back({name, value});
    } else {
      fields[kind] = value;
    }
  }
  for_each_field(checkpoint, [&](const char* name, auto& value) { parse(fields[name], value); });
  return checkpoint;
}

}  // namespace

void add_as_stored(std::span<const double> values, Precision stored, Checksum& checksum) {
  if (stored == Precision::float64) {
    checksum.add(std::as_bytes(values));
    return;
  }
  const std::vector<float> narrowed(values.begin(), values.end());
  checksum.add(std::as_bytes(std::span(narrowed)));
}

void write_checkpoint(const Checkpoint& checkpoint, const std::string& config, Hdf5File& snapshot) {
  const std::string text = text_of(checkpoint);
  snapshot.set_text("checkpoint", text);
  snapshot.set_label("checksum", checksum_of(config + text));
}

bool holds_checkpoint(const std::filesystem::path& snapshot) {
  return Hdf5Reader(snapshot).has_attribute("checkpoint");
}

Checkpoint read_checkpoint(const std::filesystem::path& path) {
  const Hdf5Reader file(path);
  const std::optional<std::string> text = file.text("checkpoint");
  if (!text) throw ReadError("it does not say where the run stands");
  if (file.text("checksum") != checksum_of(file.text("config").value_or("") + *text))
    throw ReadError(damaged);
  return checkpoint_of(*text);
}

void read_states(const std::filesystem::path& path, const Checkpoint& checkpoint,
                 const States& states) {
  const Hdf5Reader file(path);
  const Grid& grid = states.front()->grid();
  std::vector<double> slab(grid.cells() / grid[Axis::x].points);
  Checksum checksum;
  for (std::size_t n = 0; n < states.size(); ++n) {
    states[n]->expect_size(n == 0 ? checkpoint.unit : checkpoint.other_units.at(n - 1));
    for (Index x = 0; x < grid[Axis::x].points; ++x) {
      file.read(name_of_state(n), {0, x}, slab);
      add_as_stored(slab, checkpoint.stored_precision, checksum);
      states[n]->write(x * std::ssize(slab), slab);
    }
  }
  if (checksum.hexadecimal() != checkpoint.state_checksum) throw ReadError(damaged);
}

}  // namespace wigner
