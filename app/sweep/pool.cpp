#include "app/sweep/pool.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <list>
#include <map>
#include <set>

#include "app/sweep/worker.hpp"
#include "core/subprocess.hpp"
#include "core/text.hpp"

namespace wigner::sweep {
namespace {

/// A seat, and what goes on in it.
struct Slot {
  Seat seat;
  std::optional<Subprocess> worker;
  const Demand* demand = nullptr;  ///< Null while it is idle.
  double done = 0;
};

std::string cause_of_death(int status) {
  if (status <= killed_by_signal)
    return fmt::format("its worker ended with exit status {}", status);
  const int signal = status - killed_by_signal;
  return fmt::format(
      "its worker was killed by signal {} ({}){}", signal, ::strsignal(signal),
      signal == SIGKILL ? ", perhaps for lack of memory; give it more, or take fewer --jobs" : "");
}

class Pool {
 public:
  Pool(const config::Sweep& sweep, const Plan& plan, const SweepDirectory& directory,
       OldResults old_results, const StopRequest& stop, Console& console)
      : sweep_(sweep),
        demands_(plan.demands),
        directory_(directory),
        old_results_(old_results),
        stop_(stop),
        console_(console) {
    for (const Demand& demand : demands_) all_work_ += demand.cell_steps;
  }

  void run(const std::vector<Seat>& seats, const EndListener& on_end) {
    // Even with no time left, each seat takes a step, or a job that is too short could never end.
    for (const Seat& seat : seats) {
      Slot& slot = slots_.emplace_back();
      slot.seat = seat;
      start_next(slot);
    }
    bool has_told_them = false;
    while (std::ranges::any_of(slots_, [](const Slot& slot) { return slot.demand != nullptr; })) {
      if (!has_told_them && StopRequest::is_signalled()) {
        for (const Slot& slot : slots_) {
          if (slot.worker) slot.worker->signal(SIGUSR1);
        }
        has_told_them = true;
      }
      for (Slot* const slot : slots_with_news()) {
        hear(*slot);
        if (slot->demand == nullptr && !stop_.reason()) start_next(*slot);
      }
      // The workers are busy again by now.
      for (const auto& [run, failure] : std::exchange(untold_endings_, {})) on_end(run, failure);
      show_progress();
    }
    console_.clear_progress();
  }

 private:
  void start_next(Slot& slot) {
    if (started_ == demands_.size()) {
      if (slot.worker) slot.worker->channel().hang_up();
      return;
    }
    Subprocess& worker = slot.worker ? *slot.worker : hire(slot);
    slot.demand = &demands_[started_++];
    slot.done = 0;
    worker.channel().send({std::to_string(slot.demand->run)});
  }

  Subprocess& hire(Slot& slot) const {
    const Briefing briefing{sweep_.source(), directory_.path(), old_results_, stop_.seconds_left(),
                            slot.seat};
    Subprocess& worker = slot.worker.emplace(worker_argument);
    worker.channel().send(briefing.to_message());
    return worker;
  }

  /// Waits a little for some. A signal ends the wait.
  std::vector<Slot*> slots_with_news() {
    constexpr int most_milliseconds = 100;
    std::vector<pollfd> channels;
    for (const Slot& slot : slots_) {
      const bool is_busy = slot.worker && slot.demand != nullptr;
      channels.push_back({is_busy ? slot.worker->channel().descriptor() : -1, POLLIN, 0});
    }
    std::vector<Slot*> found;
    if (::poll(channels.data(), channels.size(), most_milliseconds) <= 0) return found;
    auto channel = channels.begin();
    for (Slot& slot : slots_) {
      if ((channel++)->revents != 0) found.push_back(&slot);
    }
    return found;
  }

  void hear(Slot& slot) {
    if (!slot.worker) return;
    const std::optional<Message> message = slot.worker->channel().receive();
    if (!message) {
      const int status = std::max(1, slot.worker->wait());
      end(slot, {status, cause_of_death(status)});
      return;
    }
    const std::string& tag = message->at(0);
    const std::string& text = message->at(1);
    if (tag == note_tag) note(text);
    if (tag == warning_tag) console_.warning(sweep_.label(slot.demand->run) + ": " + text);
    if (tag == progress_tag) slot.done = std::stod(text);
    if (tag == ending_tag) end(slot, {std::stoi(text), message->at(2)});
  }

  /// Most runs have the same notes, or nearly.
  void note(const std::string& text) {
    constexpr std::size_t most_notes = 10;
    if (notes_.size() < most_notes && notes_.insert(text).second) console_.note(text);
  }

  void end(Slot& slot, const Failure& ending) {
    const auto has = [&](ExitStatus status) { return ending.status == static_cast<int>(status); };
    const Demand& demand = *std::exchange(slot.demand, nullptr);
    ended_work_ += demand.cell_steps;
    ++ended_;
    // A failure may have spoilt the GPU's context, and a request to stop holds for good.
    if (!has(ExitStatus::done) && !has(ExitStatus::bad_input)) slot.worker.reset();
    const bool has_failed = !has(ExitStatus::done) && !has(ExitStatus::stopped);
    untold_endings_[demand.run] = has_failed ? std::optional(ending) : std::nullopt;
    if (!has_failed) return;

    ++failed_;
    console_.clear_progress();
    print_error(fmt::format("{}: {}", sweep_.label(demand.run), ending.message));
    try {
      directory_.write_failure(demand.run, ending);
    } catch (const std::runtime_error& also) {
      print_error(also.what());
    }
  }

  void show_progress() {
    if (!console_.wants_progress()) return;
    double work = ended_work_;
    for (const Slot& slot : slots_) {
      if (slot.demand != nullptr) work += slot.done * slot.demand->cell_steps;
    }
    std::string details = fmt::format("{}/{} runs", ended_, demands_.size());
    if (failed_ > 0) details += fmt::format("  {} failed", failed_);
    if (work > 0) {
      const double seconds = stopwatch_.seconds() * std::max(0.0, all_work_ / work - 1);
      details += fmt::format("  {} left", format_duration(std::round(seconds)));
    }
    console_.show_progress(std::min(1.0, work / all_work_), details);
  }

  const config::Sweep& sweep_;
  const std::vector<Demand>& demands_;
  const SweepDirectory& directory_;
  OldResults old_results_;
  const StopRequest& stop_;
  Console& console_;

  std::list<Slot> slots_;
  std::size_t started_ = 0;
  std::size_t ended_ = 0;
  std::size_t failed_ = 0;
  double all_work_ = 0;
  double ended_work_ = 0;
  Stopwatch stopwatch_;
  std::set<std::string> notes_;
  std::map<Index, std::optional<Failure>> untold_endings_;
};

}  // namespace

void run_all(const config::Sweep& sweep, const Plan& plan, const std::vector<Seat>& seats,
             const SweepDirectory& directory, OldResults old_results, const StopRequest& stop,
             Console& console, const EndListener& on_end) {
  Pool(sweep, plan, directory, old_results, stop, console).run(seats, on_end);
}

}  // namespace wigner::sweep
