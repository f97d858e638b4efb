#include "outputs/search_file.hpp"

#include "observables/frames.hpp"
#include "outputs/growing_file.hpp"

namespace wigner {
namespace {

using accuracy::Measured;
using accuracy::Trial;

/// Turns nested lists into one list of numbers, or back. Each list starts with its length.
class Flattener {
 public:
  explicit Flattener(std::optional<std::vector<double>> stored = std::nullopt)
      : is_reading_(stored), numbers_(std::move(stored).value_or(std::vector<double>{})) {}

  [[nodiscard]] const std::vector<double>& numbers() const { return numbers_; }

  void operator()(auto&... parts) { (visit(parts), ...); }

 private:
  template <class Number>
    requires std::is_arithmetic_v<Number>
  void visit(Number& number) {
    if (is_reading_) {
      number = static_cast<Number>(numbers_.at(next_++));
    } else {
      numbers_.push_back(static_cast<double>(number));
    }
  }
  void visit(std::ranges::range auto& list) {
    std::size_t size = list.size();
    visit(size);
    if constexpr (requires { list.resize(size); }) list.resize(size);
    for (auto& item : list) visit(item);
  }
  void visit(std::pair<std::string, Measured>& entry) { (*this)(entry.first, entry.second); }
  void visit(Records& records) { (*this)(records.times, records.values); }
  void visit(accuracy::Profile& profile) { (*this)(profile.heights, profile.spectrum); }
  void visit(accuracy::Sample& sample) {
    (*this)(sample.time, sample.points.values, sample.values, sample.peaks);
  }
  void visit(Measured& measured) {
    auto& [rows, frames, samples, profiles, scales, potential, purity, faults, fault_time,
           last_time] = measured;
    (*this)(rows, frames, samples, profiles.values, scales, potential, purity, faults, fault_time,
            last_time);
  }

  bool is_reading_;
  std::vector<double> numbers_;
  std::size_t next_ = 0;
};

std::string checksum_of(const std::vector<double>& numbers) {
  Checksum checksum;
  checksum.add(std::as_bytes(std::span(numbers)));
  return checksum.hexadecimal();
}

/// All that tells the trials of one run apart.
std::string key_of(const Trial& trial) {
  const Description& run = trial.description;
  std::string key = fmt::format("{} {} {} {} {}", static_cast<int>(trial.role), run.timeline.end,
                                run.timeline.step_size, run.order, trial.row_interval);
  for (const AxisGrid& axis : run.grid.values)
    key += fmt::format(" {} {} {} {}", axis.min, axis.max, axis.points, axis.highest_wave());
  if (trial.reference == nullptr) return key;
  for (const accuracy::Sample& sample : trial.reference->samples)
    key += fmt::format(" {}", sample.time);
  return key;
}

}  // namespace

void remember(const accuracy::Attempt& attempt, Simulation& simulation) {
  accuracy::for_each_field(attempt, [&](const char* name, auto value) {
    simulation.remember(name, static_cast<double>(value));
  });
}

void recall(const HealthLog& log, accuracy::Attempt& attempt) {
  accuracy::for_each_field(attempt, [&]<class Value>(const char* name, Value& value) {
    value = static_cast<Value>(log.statistic(name));
  });
}

void replay(const RunDirectory& directory, const Counts& counts, const Setup& setup, Trial& trial) {
  const auto read = [](const std::filesystem::path& path, Index count,
                       const std::vector<Quantity>& quantities, Index block, auto take) {
    for (const StoredRows& part : find_rows(path, count)) {
      const Hdf5Reader file(part.path);
      for (Index first = 0; first < part.count; first += block)
        take(file.records(quantities, first, std::min(block, part.count - first)));
    }
  };
  read(directory.observables(), counts.series, setup.series.quantities(), 1 << 14,
       [&](const Records& rows) { trial.on_rows(rows); });
  read(directory.projections(), counts.frames, frame_quantities(setup.description), 1,
       [&](const Records& frame) { trial.on_frame(frame); });
}

void SearchFile::load() {
  const std::filesystem::path path = directory_.get().search();
  if (!std::filesystem::exists(path)) return;
  const Hdf5Reader file(path);
  std::vector<double> numbers = file.read_all("trials");
  if (file.text("trials_checksum") != checksum_of(numbers))
    throw ReadError("it is damaged, as its checksum shows");
  Flattener(std::move(numbers))(ended_, running_);
}

bool SearchFile::restore(Trial& trial) const {
  const auto found =
      std::ranges::find(ended_, key_of(trial), &std::pair<std::string, Measured>::first);
  if (found != ended_.end()) trial.measured = found->second;
  return found != ended_.end();
}

void SearchFile::keep(const Trial& ended) {
  // One that has not stepped is quick to make again, and its remedies are not among what it
  // measured.
  if (ended.measured.last_time != -HUGE_VAL || ended.reference != nullptr)
    ended_.emplace_back(key_of(ended), ended.measured);
}

std::unique_ptr<Simulation> SearchFile::start(Trial& trial, const Observers& observers) const {
  if (running_.first != key_of(trial))
    return std::make_unique<Simulation>(trial.description, observers);
  const std::filesystem::path path = directory_.get().search();
  return explaining_read_errors(
      "cannot resume from " + path.string(), ". Remove it, and resume again", [&] {
        Checkpoint checkpoint = read_checkpoint(path);
        checkpoint.progress.timeline.start = trial.description.timeline.start;
        checkpoint.progress.timeline.substeps = trial.description.timeline.substeps;
        trial.measured = running_.second;
        return std::make_unique<Simulation>(
            trial.description, checkpoint.progress,
            [&](const States& states) { read_states(path, checkpoint, states); }, observers);
      });
}

void SearchFile::write(const Trial& trial, Simulation& simulation,
                       const Provenance& provenance) const {
  Flattener flat;
  auto ended = ended_;
  std::pair running{key_of(trial), trial.measured};
  flat(ended, running);

  BackgroundWriter writer([this] { directory_.get().require_lock(); });
  StateWriter states(writer, provenance, trial.description.grid, 0);
  const std::shared_ptr<void> waits(nullptr, [&](void*) { writer.wait_until_idle(); });
  const auto in_use = simulation.setup().hardware.use();
  states.write(directory_.get().search(), simulation.time(), simulation.states(),
               Stepping::has_ended, Checkpoint{.progress = simulation.progress(), .counts = {}});
  states.file().change([&](ResultFile& file) {
    Hdf5File& hdf5 = file.hdf5();
    hdf5.write(
        hdf5.add_dimension("trials", "what the trials have measured", std::ssize(flat.numbers())),
        {0}, flat.numbers());
    hdf5.set_label("trials_checksum", checksum_of(flat.numbers()));
  });
  states.file().publish_if_all_is_well();
  writer.wait_until_idle();
  writer.rethrow_error();
}

}  // namespace wigner
