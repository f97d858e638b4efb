#include "app/sweep/pool.hpp"

#include <poll.h>

#include <csignal>
#include <cstring>
#include <deque>
#include <list>

#include "app/sweep/worker.hpp"
#include "support/text.hpp"

namespace wigner::sweep {
namespace {

constexpr int most_milliseconds = 100;  ///< Of one wait for the workers.

/// A slot, and what goes on in it.
struct Job {
  Slot slot;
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

void send_setup(const Subprocess& worker, const Work& work, const Slot& slot,
                std::optional<double> seconds_left) {
  const WorkerSetup setup{work.sweep.source(), work.directory.path(), work.old_results,
                          seconds_left, slot};
  worker.channel().send(setup.to_message());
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

  void run(const std::vector<Slot>& slots, const EndListener& on_end) {
    // Even with no time left, each slot takes a step, or a job that is too short could never end.
    for (const Slot& slot : slots) jobs_.emplace_back().slot = slot;
    start_waiting_runs();
    bool has_told_them = false;
    while (std::ranges::any_of(jobs_, [](const Job& job) { return job.demand != nullptr; })) {
      if (!has_told_them && StopRequest::is_signalled()) {
        for (const Job& job : jobs_) {
          if (job.worker) job.worker->signal(SIGUSR1);
        }
        has_told_them = true;
      }
      for (Job* const job : jobs_with_news()) receive(*job);
      if (!stop_.reason()) start_waiting_runs();
      // The workers are busy again by now.
      for (const auto& [run, failure] : std::exchange(untold_endings_, {})) on_end(run, failure);
      show_progress();
    }
    console_.clear_progress();
  }

 private:
  [[nodiscard]] bool has_slots_to_spare() const {
    return std::ranges::count(jobs_, false, &Job::is_given_up) > 1;
  }

  void start_waiting_runs() {
    for (Job& job : jobs_) {
      if (job.demand != nullptr || job.is_given_up) continue;
      if (waiting_.empty()) {
        if (job.worker && !std::exchange(job.has_hung_up, true)) job.worker->channel().hang_up();
        continue;
      }
      if (std::exchange(job.has_hung_up, false)) job.worker.reset();
      if (!job.worker) {
        send_setup(job.worker.emplace(worker_argument, job.slot.cpus), work_, job.slot,
                   stop_.seconds_left());
      }
      job.demand = waiting_.front();
      waiting_.pop_front();
      job.done = 0;
      const double gpu_bytes = has_slots_to_spare() ? job.demand->memory.gpu_bytes : 0;
      job.worker->channel().send(
          {run_tag, std::to_string(job.demand->run), std::to_string(gpu_bytes)});
    }
  }

  void give_up(Job& job, const std::string& reason) {
    // The last slot gets its run once more, to make the best of what is free.
    const bool is_last = !has_slots_to_spare();
    if (is_last && std::exchange(has_retried_, true)) {
      end(job, static_cast<int>(ExitStatus::failed), reason);
      return;
    }
    waiting_.push_front(std::exchange(job.demand, nullptr));
    job.worker.reset();
    job.is_given_up = !is_last;
    if (!is_last) console_.warning("one job fewer goes on, as " + reason);
  }

  /// Waits a little for some. A signal ends the wait.
  std::vector<Job*> jobs_with_news() {
    std::vector<pollfd> channels;
    for (const Job& job : jobs_) {
      const bool is_busy = job.worker && job.demand != nullptr;
      channels.push_back({is_busy ? job.worker->channel().descriptor() : -1, POLLIN, 0});
    }
    std::vector<Job*> found;
    if (::poll(channels.data(), channels.size(), most_milliseconds) <= 0) return found;
    auto channel = channels.begin();
    for (Job& job : jobs_) {
      if ((channel++)->revents != 0) found.push_back(&job);
    }
    return found;
  }

  void receive(Job& job) {
    if (!job.worker) return;
    const std::optional<Message> message = job.worker->channel().receive();
    if (!message) {
      const int status = std::max(1, job.worker->wait());
      end(job, status, cause_of_death(status));
      return;
    }
    const std::string& tag = message->at(0);
    const std::string& text = message->at(1);
    if (tag == "note") note(text);
    if (tag == "warning") console_.warning(work_.sweep.label(job.demand->run) + ": " + text);
    if (tag == "error") console_.error(text);
    if (tag == "progress") job.done = std::stod(message->at(2));
    if (tag == ending_tag) end(job, std::stoi(text), message->at(2));
    if (tag == busy_tag) give_up(job, text);
  }

  /// Most runs have the same notes, or nearly.
  void note(const std::string& text) {
    constexpr std::size_t most_notes = 10;
    if (notes_.size() < most_notes && notes_.insert(text).second) console_.note(text);
  }

  void end(Job& job, int exit_status, const std::string& error) {
    const Failure ending{exit_status, error, work_.submission};
    const auto has = [&](ExitStatus status) { return ending.status == static_cast<int>(status); };
    const Demand& demand = *std::exchange(job.demand, nullptr);
    ended_work_ += demand.cell_steps;
    ++ended_;
    // A failure may have spoilt the GPU's context, and a request to stop is permanent.
    if (!has(ExitStatus::done) && !has(ExitStatus::bad_input)) job.worker.reset();
    const bool has_failed = !has(ExitStatus::done) && !has(ExitStatus::stopped);
    untold_endings_[demand.run] = has_failed ? std::optional(ending) : std::nullopt;
    if (!has_failed) return;

    ++failed_;
    console_.error(fmt::format("{}: {}", work_.sweep.label(demand.run), ending.message));
    try {
      work_.directory.write_failure(demand.run, ending);
    } catch (const std::runtime_error& also) {
      console_.error(also.what());
    }
  }

  void show_progress() {
    if (!console_.wants_progress()) return;
    double work = ended_work_;
    for (const Job& job : jobs_) {
      if (job.demand != nullptr) work += job.done * job.demand->cell_steps;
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

  std::list<Job> jobs_;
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

void run_all(const Work& work, const std::vector<Slot>& slots, const StopRequest& stop,
             Console& console, const EndListener& on_end) {
  Pool(work, stop, console).run(slots, on_end);
}

void require_a_valid_run(const Work& work, const std::vector<Slot>& slots, Effort effort) {
  std::string first_fault;
  auto demand = work.plan.demands.begin();
  for (const Slot& slot : slots) {
    Subprocess worker(worker_argument, slot.cpus);
    send_setup(worker, work, slot, std::nullopt);
    for (; demand != work.plan.demands.end(); ++demand) {
      worker.channel().send(
          {check_tag, std::to_string(demand->run), std::to_string(static_cast<int>(effort))});
      const std::optional<Message> answer = answer_of(worker);
      if (!answer) throw RunError("cannot check the runs, as " + cause_of_death(worker.wait()));
      if (answer->at(0) == busy_tag && &slot == &slots.back()) throw RunError(answer->at(1));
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
