#include "app/disk_runner.hpp"

#include "outputs/disk_need.hpp"
#include "outputs/initial_files.hpp"

namespace wigner {

using accuracy::Attempt;
using accuracy::Trial;

class DiskRunner::SearchCheckpoints final : public Observer {
 public:
  SearchCheckpoints(DiskRunner& runner, const Attempt& attempt, const Trial& trial)
      : runner_(runner), attempt_(attempt), trial_(trial) {}

  void on_progress(Simulation& simulation) override {
    const std::optional<double> minutes = runner_.config_.checkpoint_minutes;
    if (minutes && runner_.since_checkpoint_.seconds() >= 60 * *minutes) write(simulation);
  }
  [[nodiscard]] bool stores_half_kicks() const override { return true; }

  void write(Simulation& simulation) {
    if (runner_.output_) runner_.output_->secure_the_end();
    if (!runner_.has_directory_) runner_.start_afresh(runner_.config_as_given_);
    remember(attempt_, simulation);
    runner_.search_file_.write(
        trial_, simulation, runner_.provenance_of(runner_.config_of(attempt_), simulation.setup()));
    runner_.since_checkpoint_ = {};
  }

 private:
  DiskRunner& runner_;
  const Attempt& attempt_;
  const Trial& trial_;
};

DiskRunner::DiskRunner(const config::Config& config, std::string config_as_given,
                       RunDirectory& directory, const StoredRun& stored, OldResults old_results,
                       Console& console, Observer* other)
    : config_(config),
      config_as_given_(std::move(config_as_given)),
      directory_(directory),
      old_results_(old_results),
      console_(console),
      other_(other),
      first_(starting_point(config.description)),
      inputs_(list_of_inputs(config.description)),
      search_file_(directory) {
  if (const auto* const search = std::get_if<StoredSearch>(&stored)) {
    recall(search->log, first_);
    has_directory_ = true;
  } else if (const auto* const resumption = std::get_if<Resumption>(&stored)) {
    resumption_ = *resumption;
    recall(resumption->checkpoint.progress.health, first_);
    first_.is_an_extension = first_.is_an_extension || resumption->is_an_extension;
    inputs_ = resumption->inputs;
    config_as_given_ = resumption->config_as_given;
  } else {
    return;
  }
  explaining_read_errors("cannot resume from " + directory.search().string(),
                         ". Remove it, and resume again", [&] { search_file_.load(); });
}

config::Config DiskRunner::config_of(const Attempt& attempt) const {
  config::Config config = config_;
  config::write_out_choices(config, attempt.description);
  return config;
}

Provenance DiskRunner::provenance_of(const config::Config& config, const Setup& setup) const {
  Provenance provenance = wigner::provenance_of(config, setup, inputs_);
  if (config.description.accuracy.tolerance) provenance.config_as_given = config_as_given_;
  return provenance;
}

/// What this run has written itself is not finished, so it may replace that.
void DiskRunner::start_afresh(const std::string& config) {
  if (has_directory_) {
    directory_.discard_attempt(config);
    return;
  }
  directory_.start_afresh(config, old_results_);
  store_tables(config_.description, directory_.tables());
  has_directory_ = true;
}

void DiskRunner::resume_main(const Resumption& resumption, Trial& trial) {
  simulation_ = std::make_unique<Simulation>(
      trial.description, resumption.checkpoint.progress,
      [&](const States& states) { resumption.load(states); }, Observers{&console_, &trial});
  if (!trial.description.accuracy.tolerance) return;
  explaining_read_errors(
      "cannot resume from the results in " + directory_.path().string(),
      ". Restore them from a copy, or start anew with --overwrite or another --output",
      [&] { replay(directory_, resumption.checkpoint.counts, simulation_->setup(), trial); });
}

Ending DiskRunner::run_main(const Attempt& attempt, Trial& trial) {
  config::Config& config = main_config_.emplace(config_of(attempt));
  console_.on_trial(trial);
  if (resumption_) {
    resume_main(*resumption_, trial);
  } else {
    simulation_ = std::make_unique<Simulation>(trial.description, Observers{&console_, &trial});
  }
  if (trial.has_given_up()) return ending_ = Ending::stopped;
  if (resumption_ && simulation_->must_stop_for_a_finding()) return ending_ = Ending::warned;
  if (config.description.accuracy.tolerance) remember(attempt, *simulation_);

  const DiskNeed need(config.description, simulation_->setup().series.quantities().size());
  if (const auto warning = need.warning(directory_))
    console_.warning(config.warnings.emplace_back(*warning));
  const Counts kept = resumption_ ? resumption_->checkpoint.counts : Counts{};
  const Provenance provenance = provenance_of(config, simulation_->setup());
  if (resumption_) {
    directory_.go_on_from(resumption_->path, kept.snapshots, provenance.config);
    has_directory_ = true;
    resumption_.reset();
  } else {
    start_afresh(provenance.config);
  }
  simulation_->observers.push_back(
      &output_.emplace(directory_, config, provenance, *simulation_, kept));
  if (other_ != nullptr) simulation_->observers.push_back(other_);
  ending_ = trial.run(*simulation_);
  simulation_->observers.clear();
  if (ending_ != Ending::finished || trial.has_given_up()) return ending_;
  output_->store_final_snapshot();
  if (config.description.output.snapshots) simulation_->release_state();
  if (search_file_.has_a_state() || !config.description.stored_states().empty())
    output_->wait_for_disk();  // A companion will read a file.
  return ending_;
}

void DiskRunner::drop_main() {
  output_.reset();
  simulation_.reset();
  search_file_.forget();
  has_directory_ = has_directory_ || resumption_;
  resumption_.reset();
  if (has_directory_) directory_.discard_attempt(config_as_given_);
}

void DiskRunner::free_main() {
  if (!output_ || !simulation_->has_state()) return;
  output_->secure_the_end();
  simulation_->release_state();
}

bool DiskRunner::run_aside(const Attempt& attempt, Trial& trial) {
  if (search_file_.restore(trial)) return true;
  console_.on_trial(trial);
  SearchCheckpoints checkpoints(*this, attempt, trial);
  const std::unique_ptr<Simulation> aside =
      search_file_.start(trial, {&console_, &trial, &checkpoints});
  if (trial.run(*aside) == Ending::finished || trial.has_given_up()) {
    search_file_.keep(trial);
    return true;
  }
  checkpoints.write(*aside);
  ending_ = Ending::stopped;
  return false;
}

}  // namespace wigner
