#include "app/sweep/records.hpp"

#include "app/run.hpp"
#include "app/sweep/freezing.hpp"
#include "input/resuming.hpp"
#include "support/text.hpp"

namespace wigner::sweep {

namespace {

namespace fs = std::filesystem;

/// Somebody may have edited the frozen config, or have run another in this folder.
void require_run_of(config::Config config, const Hdf5Reader& file, const fs::path& path) {
  try {
    const config::Config stored =
        config::parse_stored_config(file.text("config").value_or(""), path);
    if (const auto as_given = file.text("config_as_given"))
      config::take_over_choices(config, stored, *as_given);
    config::require_same_run(config, stored);
    if (config.description.timeline.end != stored.description.timeline.end)
      throw KeyError("time.end", "");
    for (const auto& [key, value] : config.document.taken()) {
      if (key.starts_with("initial.") && key.ends_with(".path") &&
          config::to_text(value) != config::to_text(stored.document.taken().at(key))) {
        throw KeyError(key, "");
      }
    }
  } catch (const KeyError& difference) {
    throw ReadError("it is of another run, with another " + difference.key());
  } catch (const InputError&) {
    throw ReadError("it is damaged, in its attribute config");
  }
}

void read_results(const fs::path& path, const config::Config& config,
                  const SweepDirectory& directory, Record& record) {
  const Hdf5Reader file(path);
  const auto text = [&](const char* name) { return file.text(name).value_or(""); };
  require_run_of(config, file, path);
  if (!has_frozen_inputs(config.description, text("inputs"), directory))
    throw ReadError("it is of another run, from another initial state");
  const std::string status = text("status");
  if (status == "finished") record.status = static_cast<int>(ExitStatus::done);
  if (status == "stopped") record.status = static_cast<int>(ExitStatus::stopped);
  if (status == "failed") {
    record.status = static_cast<int>(ExitStatus::failed);
    record.error = "its observables.h5 has the status failed";
  }
  if (status == "inaccurate") {
    record.status = static_cast<int>(ExitStatus::failed);
    record.error = std::string(inaccurate_label) + text("error");
    record.is_inaccurate = true;
  }
  record.warnings = lines_of(text("warnings"));
  record.provenance.hbar = file.number("hbar").value_or(0);
  record.provenance.propagator = text("propagator");
  record.provenance.precision = text("precision");
  record.provenance.device = text("device");
}

}  // namespace

Record read_record(const config::Sweep& sweep, const SweepDirectory& directory, Index run,
                   const std::optional<Failure>& seen) {
  Record record;
  record.run = run;
  const RunDirectory folder(directory.run(run));
  fs::path file = folder.observables();
  try {
    if (fs::exists(file)) read_results(file, sweep.config_of(run), directory, record);
    file = folder.projections();
    if (record.has_values() && Hdf5Reader(file).rows() == 0) throw ReadError("it has no frames");
  } catch (const ReadError& error) {
    record.mark_unusable(file, error);
  }
  if (const auto failure = seen || record.is_finished() ? seen : directory.failure(run)) {
    record.status = failure->status;
    record.error = failure->message;
  }
  return record;
}

void Record::mark_unusable(const fs::path& file, const ReadError& cause) {
  status = static_cast<int>(ExitStatus::failed);
  is_inaccurate = false;
  error = fmt::format("cannot use {}: {}. Restore it, or run it again with --index {} --overwrite",
                      file.string(), cause.what(), run);
}

std::vector<Record> read_records(const config::Sweep& sweep, const SweepDirectory& directory,
                                 const Runs& runs, std::map<Index, Record> known) {
  std::vector<Record> records;
  for (const Index run : runs)
    records.push_back(known.contains(run) ? std::move(known[run])
                                          : read_record(sweep, directory, run, {}));
  return records;
}

bool is_complete(const RunDirectory& directory) {
  try {
    return Hdf5Reader(directory.observables()).text("status") == "finished" &&
           !fs::exists(directory.checkpoint()) && !directory.shows_a_kill();
  } catch (const ReadError&) {
    return false;
  }
}

}  // namespace wigner::sweep
