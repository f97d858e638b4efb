#include "app/sweep/pool.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <cmath>
#include <csignal>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <set>

#include "app/sweep/worker.hpp"
#include "core/subprocess.hpp"
#include "core/text.hpp"

namespace wigner::sweep {
namespace {

constexpr int most_milliseconds = 100;  ///< Of one wait for the workers.

/// A seat, and what goes on in it.
struct Slot {
  Seat seat;
  std::optional<Subprocess> worker;
  const Demand* demand = nullptr;  ///< Null while it is idle.
  double done = 0;
  bool has_hung_up = false;
  bool is_given_up = false;
};

std::string cause_of_death(int status) {
  if (status <= killed_by_signal)
    return fmt::format("its worker ended with exit status {}", status);
  const int signal = status - killed_by_signal;
  return fmt::format(
      "its worker was killed by signal {} ({}){}", signal, ::strsignal(signal),
      signal == SIGKILL ? ", perhaps for lack of memory; give it more, or take fewer --jobs" : "");
}

void brief(const Subprocess& worker, const Work& work, const Seat& seat,
           std::optional<double> seconds_left) {
  const Briefing briefing{work.sweep.source(), work.directory.path(), work.old_results,
                          seconds_left, seat};
  worker.channel().send(briefing.to_message());
}

/// Waits for it, unless a signal comes.
std::optional<Message> answer_of(const Subprocess& worker) {
  pollfd channel{worker.channel().descriptor(), POLLIN, 0};
  while (::poll(&channel, 1, most_milliseconds) <= 0) StopRequest::throw_if_signalled();
  StopRequest::throw_if_signalled();
  return worker.channel().receive();
}

class Pool {
 public:
  Pool(const Work& work, const StopRequest& stop, Console& console)
      : work_(work), stop_(stop), console_(console) {
    for (const Demand& demand : work_.plan.demands) {
      waiting_.push_back(&demand);
      all_work_ += demand.cell_steps;
    }
  }

  void run(const std::vector<Seat>& seats, const EndListener& on_end) {
    // Even with no time left, each seat takes a step, or a job that is too short could never end.
    for (const Seat& seat : seats) slots_.emplace_back().seat = seat;
    start_waiting_runs();
    bool has_told_them = false;
    while (std::ranges::any_of(slots_, [](const Slot& slot) { return slot.demand != nullptr; })) {
      if (!has_told_them && StopRequest::is_signalled()) {
        for (const Slot& slot : slots_) {
          if (slot.worker) slot.worker->signal(SIGUSR1);
        }
        has_told_them = true;
      }
      for (Slot* const slot : slots_with_news()) hear(*slot);
      if (!stop_.reason()) start_waiting_runs();
      // The workers are busy again by now.
      for (const auto& [run, failure] : std::exchange(untold_endings_, {})) on_end(run, failure);
      show_progress();
    }
    console_.clear_progress();
  }

 private:
  [[nodiscard]] bool has_seats_to_spare() const {
    return std::ranges::count(slots_, false, &Slot::is_given_up) > 1;
  }

  void start_waiting_runs() {
    for (Slot& slot : slots_) {
      if (slot.demand != nullptr || slot.is_given_up) continue;
      if (waiting_.empty()) {
        if (slot.worker && !std::exchange(slot.has_hung_up, true)) slot.worker->channel().hang_up();
        continue;
      }
      if (std::exchange(slot.has_hung_up, false)) slot.worker.reset();
      if (!slot.worker) {
        brief(slot.worker.emplace(worker_argument, slot.seat.cpus), work_, slot.seat,
              stop_.seconds_left());
      }
      slot.demand = waiting_.front();
      waiting_.pop_front();
      slot.done = 0;
      const double gpu_bytes = has_seats_to_spare() ? slot.demand->memory.gpu_bytes : 0;
      slot.worker->channel().send(
          {run_tag, std::to_string(slot.demand->run), std::to_string(gpu_bytes)});
    }
  }

  void give_up(Slot& slot, const std::string& reason) {
    // The last seat gets its run once more, to make the best of what is free.
    const bool is_last = !has_seats_to_spare();
    if (is_last && std::exchange(has_retried_, true)) {
      end(slot, static_cast<int>(ExitStatus::failed), reason);
      return;
    }
    waiting_.push_front(std::exchange(slot.demand, nullptr));
    slot.worker.reset();
    slot.is_given_up = !is_last;
    if (!is_last) console_.warning("one job fewer goes on, as " + reason);
  }

  /// Waits a little for some. A signal ends the wait.
  std::vector<Slot*> slots_with_news() {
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
      end(slot, status, cause_of_death(status));
      return;
    }
    const std::string& tag = message->at(0);
    const std::string& text = message->at(1);
    if (tag == note_tag) note(text);
    if (tag == warning_tag) console_.warning(work_.sweep.label(slot.demand->run) + ": " + text);
    if (tag == progress_tag) slot.done = std::stod(text);
    if (tag == ending_tag) end(slot, std::stoi(text), message->at(2));
    if (tag == busy_tag) give_up(slot, text);
  }

  /// Most runs have the same notes, or nearly.
  void note(const std::string& text) {
    constexpr std::size_t most_notes = 10;
    if (notes_.size() < most_notes && notes_.insert(text).second) console_.note(text);
  }

  void end(Slot& slot, int exit_status, const std::string& error) {
    const Failure ending{exit_status, error, work_.submission};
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
    print_error(fmt::format("{}: {}", work_.sweep.label(demand.run), ending.message));
    try {
      work_.directory.write_failure(demand.run, ending);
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
    std::string details = fmt::format("{}/{} runs", ended_, work_.plan.demands.size());
    if (failed_ > 0) details += fmt::format("  {} failed", failed_);
    if (work > 0) {
      const double seconds = stopwatch_.seconds() * std::max(0.0, all_work_ / work - 1);
      details += fmt::format("  {} left", format_duration(std::round(seconds)));
    }
    console_.show_progress(std::min(1.0, work / all_work_), details);
  }

  const Work& work_;
  const StopRequest& stop_;
  Console& console_;

  std::list<Slot> slots_;
  std::deque<const Demand*> waiting_;
  bool has_retried_ = false;
  std::size_t ended_ = 0;
  std::size_t failed_ = 0;
  double all_work_ = 0;
  double ended_work_ = 0;
  Stopwatch stopwatch_;
  std::set<std::string> notes_;
  std::map<Index, std::optional<Failure>> untold_endings_;
};

}  // namespace

void run_all(const Work& work, const std::vector<Seat>& seats, const StopRequest& stop,
             Console& console, const EndListener& on_end) {
  Pool(work, stop, console).run(seats, on_end);
}

void require_a_valid_run(const Work& work, const std::vector<Seat>& seats, Patience patience) {
  std::string first_fault;
  auto demand = work.plan.demands.begin();
  for (const Seat& seat : seats) {
    Subprocess worker(worker_argument, seat.cpus);
    brief(worker, work, seat, std::nullopt);
    for (; demand != work.plan.demands.end(); ++demand) {
      worker.channel().send(
          {check_tag, std::to_string(demand->run), std::to_string(static_cast<int>(patience))});
      const std::optional<Message> answer = answer_of(worker);
      if (!answer) throw RunError("cannot check the runs, as " + cause_of_death(worker.wait()));
      if (answer->at(0) == busy_tag && &seat == &seats.back()) throw RunError(answer->at(1));
      if (answer->at(0) == busy_tag) break;
      const auto status = static_cast<ExitStatus>(std::stoi(answer->at(1)));
      if (status == ExitStatus::done) return;
      if (status != ExitStatus::bad_input) throw RunError(answer->at(2));
      if (first_fault.empty())
        first_fault = answer->at(2) + "\n    in " + work.sweep.label(demand->run);
    }
    if (demand == work.plan.demands.end()) break;
  }
  throw InputError(first_fault + "; no run passes its checks, so the old results stay");
}

}  // namespace wigner::sweep
