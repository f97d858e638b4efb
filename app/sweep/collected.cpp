#include "app/sweep/collected.hpp"

#include <sstream>

#include "app/sweep/freezing.hpp"
#include "support/text.hpp"

namespace wigner::sweep {

auto CollectedRuns::reading(auto work) const {
  return explaining_read_errors(
      path_.string() + " may hold the only values of finished runs, and cannot be carried on",
      ". Move it away, or choose another directory with --output", work);
}

CollectedRuns::CollectedRuns(const SweepDirectory& directory) : path_(directory.results()) {
  if (!std::filesystem::exists(path_) || !directory.is_frozen()) return;
  reading([&] {
    file_ = std::make_unique<Hdf5Reader>(path_);
    statuses_ = file_->read_all("status");
    norms_ = file_->read_all("final_norm");
    if (std::ranges::none_of(runs_between(0, std::ssize(statuses_) - 1),
                             [&](Index run) { return has(run); }))
      return;

    const auto text = [&](const char* name) { return file_->text(name).value_or(""); };
    const config::Sweep sweep(config::Source::stored(path_, text("config")));
    if (const auto key = sweep.difference_from(stored_sweep(directory))) {
      throw ReadError(fmt::format("its {} is not as in {}", *key, directory.config().string()));
    }
    for (const std::string& line : lines_of(text("warnings"))) {
      Index run = 0;
      if (std::string word; !(std::istringstream(line) >> word >> run) || !has(run)) continue;
      const std::string label = sweep.label(run) + ": ";
      warnings_[run].push_back(line.substr(line.starts_with(label) ? label.size() : 0));
    }
    provenance_.hbar = file_->number("hbar").value_or(0);
    provenance_.propagator = text("propagator");
    provenance_.precision = text("precision");
    provenance_.device = text("device");
  });
}

void CollectedRuns::fill_in(Record& record) const {
  if (record.has_values() || !has(record.run)) return;
  const auto warnings = warnings_.find(record.run);
  record = {.run = record.run,
            .status = static_cast<int>(statuses_[record.run]),
            .error = statuses_[record.run] == 0 ? "" : "it was inaccurate",
            .warnings = warnings == warnings_.end() ? std::vector<std::string>{} : warnings->second,
            .provenance = provenance_,
            .is_only_collected = true,
            .is_inaccurate = statuses_[record.run] != 0};
}

std::vector<double> CollectedRuns::times(const Timeseries& group) const {
  return reading([&] {
    return file_->has(group.time_name) ? file_->read_all(group.time_name) : std::vector<double>{};
  });
}

double CollectedRuns::error(Index run, const Quantity& quantity) const {
  return reading(
      [&] { return file_->has(quantity.name) ? file_->read_all(quantity.name).at(run) : NAN; });
}

void CollectedRuns::read(Index run, const Quantity& quantity, std::span<double> values) const {
  reading([&] {
    const std::vector<Index> shape = file_->shape("status");
    std::vector<Index> start(shape.size());
    for (std::size_t i = shape.size(); i-- > 0; run /= shape[i]) start[i] = run % shape[i];
    if (values.size() > 1) start.push_back(0);
    file_->read(values.size() == 1 ? final_name_of(quantity) : quantity.name, start, values);
  });
}

}  // namespace wigner::sweep
