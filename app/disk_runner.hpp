#pragma once

#include "app/console.hpp"
#include "outputs/resumption.hpp"
#include "outputs/run_output.hpp"
#include "outputs/search_file.hpp"

namespace wigner {

/// Makes the runs of a search in a directory. The main one writes the results, and each takes
/// checkpoints. Nothing is written until a run has passed its checks.
class DiskRunner final : public accuracy::Runner {
 public:
  /// The config has what `stored` has given it. `other` sees the main run too.
  DiskRunner(const config::Config& config, std::string config_as_given, RunDirectory& directory,
             const StoredRun& stored, OldResults old_results, Console& console, Observer* other);

  [[nodiscard]] const accuracy::Attempt& first_attempt() const { return first_; }

  Ending run_main(const accuracy::Attempt& attempt, accuracy::Trial& trial) override;
  void drop_main() override;
  void free_main() override;
  bool run_aside(const accuracy::Attempt& attempt, accuracy::Trial& trial) override;
  void note(const std::string& text) override { console_.note(text); }

  // Null while there is no main run, and the output also until that has begun to write.
  [[nodiscard]] const Simulation* simulation() const { return simulation_.get(); }
  [[nodiscard]] RunOutput* output() { return output_ ? &*output_ : nullptr; }
  [[nodiscard]] Ending ending() const { return ending_; }

 private:
  class SearchCheckpoints;

  [[nodiscard]] config::Config config_of(const accuracy::Attempt& attempt) const;
  [[nodiscard]] Provenance provenance_of(const config::Config& config, const Setup& setup) const;
  void start_afresh(const std::string& config);
  void resume_main(const Resumption& resumption, accuracy::Trial& trial);

  const config::Config& config_;
  std::string config_as_given_;
  RunDirectory& directory_;
  OldResults old_results_;
  Console& console_;
  Observer* other_;
  accuracy::Attempt first_;
  std::string inputs_;
  std::optional<Resumption> resumption_;  ///< Until the main run has taken it.
  bool has_directory_ = false;
  SearchFile search_file_;
  Stopwatch since_checkpoint_;

  std::optional<config::Config> main_config_;
  std::unique_ptr<Simulation> simulation_;
  std::optional<RunOutput> output_;
  Ending ending_ = Ending::stopped;
};

}  // namespace wigner
