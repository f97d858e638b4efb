#include <sstream>

#include "app/run.hpp"
#include "app/sweep/collected.hpp"
#include "app/sweep/freezing.hpp"
#include "support/host.hpp"
#include "support/text.hpp"

namespace wigner::sweep {
namespace {

namespace fs = std::filesystem;

/// Runs with different steps have the same times only to rounding.
bool are_the_same(const std::vector<double>& some, const std::vector<double>& others) {
  return std::ranges::equal(
      some, others, [](double a, double b) { return std::abs(a - b) <= 1e-12 * std::abs(a); });
}

/// The distinct values of an attribute, as one text.
std::string all_of(const std::vector<Record>& records, std::string Provenance::* attribute) {
  std::set<std::string> values;
  for (const Record& record : records) {
    // That of a run which is only collected may be such a text itself.
    std::istringstream list(record.provenance.*attribute);
    for (std::string value; std::getline(list >> std::ws, value, ';');) values.insert(value);
  }
  std::string text;
  for (const std::string& value : values) text += (text.empty() ? "" : "; ") + value;
  return text;
}

class Collector {
 public:
  Collector(const config::Sweep& sweep, const SweepDirectory& directory,
            std::vector<Record>& records)
      : sweep_(sweep),
        directory_(directory),
        records_(records),
        layout_(layout_of(sweep)),
        collected_(directory) {}

  void collect(Console& console) {
    for (Record& record : records_) collected_.fill_in(record);
    for (std::size_t group = 0; group < layout_.groups.size(); ++group) find_shared_times(group);
    SweepFile file(directory_.results(), provenance(), layout_);
    std::vector<double> statuses;
    std::vector<double> warning_counts;
    std::string warnings;
    for (Record& record : records_) {
      copy_run(record, file);
      statuses.push_back(record.status);
      warning_counts.push_back(static_cast<double>(record.warnings.size()));
      for (const std::string& warning : record.warnings) {
        warnings += fmt::format("{}{}: {}", warnings.empty() ? "" : "\n", sweep_.label(record.run),
                                warning);
      }
      console.show_progress(static_cast<double>(record.run) / static_cast<double>(records_.size()),
                            "collecting");
    }
    fs::remove(directory_.report());
    file.publish(statuses, warning_counts, warnings);
    console.clear_progress();
    const auto first = std::ranges::find(records_, true, &Record::is_only_collected);
    if (first == records_.end()) return;
    console.note(fmt::format(
        "sweep.h5 keeps the values of {0} whose files are gone, damaged or being made again; the "
        "first is run {1}, which --index {1} --overwrite would make again",
        format_count(std::ranges::count(records_, true, &Record::is_only_collected), "run"),
        first->run));
  }

  [[nodiscard]] std::string description() const {
    std::string text = "sweep.h5";
    if (std::ranges::none_of(records_, &Record::has_values)) return text;
    for (const Timeseries& group : layout_.groups) {
      if (!group.times.empty()) continue;
      text += fmt::format("; the runs differ in `{}`, so it has only final_{} and the like",
                          group.time_name, group.quantities.front().name);
    }
    return text;
  }

 private:
  /// Shows `reader` the file of a finished run that has this group.
  void read(Record& record, std::size_t group, auto reader) const {
    if (!record.has_values() || record.is_only_collected) return;
    const RunDirectory folder(directory_.run(record.run));
    const fs::path path = group == series_group ? folder.observables() : folder.projections();
    try {
      reader(Hdf5Reader(path));
    } catch (const ReadError& error) {
      record.mark_unusable(path, error);
      collected_.fill_in(record);
    }
  }

  /// Runs that choose their own steps share the rows at each hundredth.
  [[nodiscard]] std::vector<double> shared_rows(const std::vector<double>& values,
                                                std::size_t group) const {
    constexpr std::size_t intervals = 100;
    if (group != series_group || !chooses_steps_ || values.size() % intervals != 1 ||
        values.size() == 1)
      return values;
    std::vector<double> kept;
    for (std::size_t row = 0; row < values.size(); row += values.size() / intervals)
      kept.push_back(values[row]);
    return kept;
  }

  void find_shared_times(std::size_t group) {
    std::vector<double>& shared = layout_.groups[group].times;
    for (Record& record : records_) {
      std::vector<double> times;
      read(record, group,
           [&](const Hdf5Reader& file) { times = shared_rows(file.read_all("time"), group); });
      if (!record.has_values()) continue;
      if (record.is_only_collected) times = collected_.times(layout_.groups[group]);
      if (shared.empty()) shared = times;
      if (!times.empty() && are_the_same(shared, times)) continue;
      shared.clear();
      return;
    }
  }

  void copy_run(Record& record, SweepFile& file) const {
    const std::vector<Timeseries>& groups = layout_.groups;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      read(record, group, [&](const Hdf5Reader& source) {
        const bool is_shared = !groups[group].times.empty();
        std::vector<double> values(is_shared ? source.rows() : 1);
        for (std::size_t i = 0; i < groups[group].quantities.size(); ++i) {
          source.read(groups[group].quantities[i].name, {is_shared ? 0 : source.rows() - 1},
                      values);
          file.write(record.run, group, i, shared_rows(values, group));
        }
        for (std::size_t i = 0; group == series_group && i < layout_.errors.size(); ++i) {
          file.write_error(record.run, i, source.scalar(layout_.errors[i].name).value_or(NAN));
        }
      });
    }
    if (!record.has_values() || record.is_only_collected) copy_run_without_files(record, file);
  }

  /// It has the values that were collected before, or none.
  void copy_run_without_files(const Record& record, SweepFile& file) const {
    const std::vector<Timeseries>& groups = layout_.groups;
    for (std::size_t i = 0; i < layout_.errors.size(); ++i) {
      file.write_error(
          record.run, i,
          record.is_only_collected ? collected_.error(record.run, layout_.errors[i]) : NAN);
    }
    for (std::size_t group = 0; group < groups.size(); ++group) {
      std::vector<double> values;  // None stand for NaN.
      if (record.is_only_collected) {
        require_series_kept(record.run, groups[group]);
        values.resize(std::max<std::size_t>(1, groups[group].times.size()));
      }
      for (std::size_t i = 0; i < groups[group].quantities.size(); ++i) {
        if (!values.empty()) collected_.read(record.run, groups[group].quantities[i], values);
        file.write(record.run, group, i, values);
      }
    }
  }

  void require_series_kept(Index run, const Timeseries& group) const {
    if (!group.times.empty() || collected_.times(group).empty()) return;
    throw RunError(
        fmt::format("{} has the only series of run {}, and would lose them, as the runs now differ "
                    "in `{}`. Move it away, and make the missing runs again with --resume",
                    directory_.results().string(), run, group.time_name));
  }

  [[nodiscard]] Provenance provenance() const {
    double hbar = sweep_.config_of(0).description.hamiltonian.hbar;
    for (const Record& record : records_) {
      if (record.has_values() && record.provenance.hbar != hbar) hbar = NAN;
    }
    return {.program_version = program_version(),
            .config = sweep_.frozen_text(),
            .inputs = frozen_checksums(directory_),
            .hbar = hbar,
            .propagator = all_of(records_, &Provenance::propagator),
            .precision = all_of(records_, &Provenance::precision),
            .device = all_of(records_, &Provenance::device),
            .numbers = {}};
  }

  const config::Sweep& sweep_;
  const SweepDirectory& directory_;
  std::vector<Record>& records_;
  SweepLayout layout_;
  CollectedRuns collected_;
  bool chooses_steps_ = sweep_.config_of(0).description.accuracy.left_out.step;
};

}  // namespace

std::string collect(const config::Sweep& sweep, const SweepDirectory& directory,
                    std::vector<Record>& records, Console& console) {
  Collector collector(sweep, directory, records);
  collector.collect(console);
  const bool has_report = write_closing_report(directory.path(), console);
  return (has_report ? "report.html, " : "") + collector.description();
}

}  // namespace wigner::sweep
