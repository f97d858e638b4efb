#include "app/sweep/pool.hpp"

#include <poll.h>

#include <csignal>
#include <cstring>
#include <deque>
#include <list>

#include "app/sweep/worker.hpp"
#include "simulation/team/team.hpp"
#include "support/text.hpp"

namespace wigner::sweep {
namespace {

constexpr int most_milliseconds = 100;  ///< Of one wait for the workers.

/// A run that waits, or is being made.
struct Task {
  const Demand* demand = nullptr;
  bool is_in_a_batch = false;
  bool was_begun = false;
  double done = 0;
};

/// A slot, and what goes on in it.
struct Job {
  Slot slot;
  std::optional<Subprocess> worker;
  std::map<Index, Task> tasks;
  bool has_a_batch = false;
  bool has_hung_up = false;
  bool is_given_up = false;
  bool is_spent = false;  ///< Its worker gets no more runs, and a new one follows.

  [[nodiscard]] bool has_room_for(const Task& task) const {
    return tasks.empty() ||
           (!is_spent && task.is_in_a_batch && has_a_batch && std::ssize(tasks) < slot.batch);
  }
};

std::string cause_of_death(int status) {
  if (status <= killed_by_signal)
    return fmt::format("its worker ended with exit status {}", status);
  const int signal = status - killed_by_signal;
  return fmt::format(
      "its worker was killed by signal {} ({}){}", signal, ::strsignal(signal),
      signal == SIGKILL ? ", perhaps for lack of memory; give it more, or take fewer --jobs" : "");
}

/// The one worker of a team is its first process.
Subprocess& start_worker(std::optional<Subprocess>& place, const Work& work, const Slot& slot,
                         std::optional<double> seconds_left) {
  Subprocess& worker = Team::joined() != nullptr
                           ? place.emplace([](const Channel& channel) { return serve(channel); })
                           : place.emplace(worker_argument, slot.cpus);
  const WorkerSetup setup{work.sweep.source(), work.directory.path(), work.old_results,
                          seconds_left, slot};
  worker.channel().send(setup.to_message());
  return worker;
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
    for (const bool is_in_a_batch : {true, false}) {
      for (const Demand& demand : work_.plan.demands) {
        if (demand.suits_a_batch != is_in_a_batch) continue;
        waiting_.push_back({&demand, is_in_a_batch});
        all_work_ += demand.cell_steps;
      }
    }
  }

  void run(const std::vector<Slot>& slots, const EndListener& on_end) {
    // Even with no time left, each slot takes a step, or a job that is too short could never end.
    for (const Slot& slot : slots) jobs_.emplace_back().slot = slot;
    start_waiting_runs();
    bool has_told_them = false;
    while (std::ranges::any_of(jobs_, [](const Job& job) { return !job.tasks.empty(); })) {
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

  /// The jobs take turns, so that a few runs spread over all of them.
  void start_waiting_runs() {
    for (bool has_started = true; std::exchange(has_started, false);) {
      for (Job& job : jobs_) {
        if (waiting_.empty() || job.is_given_up || !job.has_room_for(waiting_.front())) continue;
        start(job, waiting_.front());
        waiting_.pop_front();
        has_started = true;
      }
    }
    for (Job& job : jobs_) {
      if (job.tasks.empty() && job.worker && !std::exchange(job.has_hung_up, true))
        job.worker->channel().hang_up();
    }
  }

  void start(Job& job, Task task) {
    task.is_in_a_batch = task.is_in_a_batch && job.slot.batch > 1;
    // The queues of a batch hold on to memory that a large run may need.
    if (std::exchange(job.has_a_batch, task.is_in_a_batch) && !task.is_in_a_batch)
      job.worker.reset();
    if (std::exchange(job.has_hung_up, false)) job.worker.reset();
    const Subprocess& worker =
        job.worker ? *job.worker : start_worker(job.worker, work_, job.slot, stop_.seconds_left());
    const double gpu_bytes = has_slots_to_spare() ? task.demand->memory.gpu_bytes : 0;
    Message order{task.is_in_a_batch ? batch_tag : run_tag, std::to_string(task.demand->run),
                  std::to_string(gpu_bytes)};
    if (task.was_begun) order.emplace_back(again_tag);
    worker.channel().send(order);
    job.tasks[task.demand->run] = task;
  }

  static Task take_from(Job& job, Index run) {
    const Task task = job.tasks.extract(run).mapped();
    if (job.tasks.empty() && std::exchange(job.is_spent, false)) job.worker.reset();
    return task;
  }

  /// It goes on alone, after all the batches.
  void take_out_of_batch(Job& job, Index run, const std::string& reason) {
    note("a run of a batch is to go on alone, as " + reason);
    job.is_spent = true;
    waiting_.push_back({.demand = take_from(job, run).demand, .was_begun = true});
  }

  void give_up(Job& job, Index run, const std::string& reason) {
    // The last slot gets its run once more, to make the best of what is free.
    const bool is_last = !job.is_given_up && !has_slots_to_spare();
    if (is_last && job.tasks.at(run).is_in_a_batch) {
      take_out_of_batch(job, run, reason);
      return;
    }
    if (is_last && std::exchange(has_retried_, true)) {
      end(job, run, static_cast<int>(ExitStatus::failed), reason);
      return;
    }
    job.is_spent = true;
    waiting_.push_front(take_from(job, run));
    if (!is_last && !std::exchange(job.is_given_up, true))
      console_.warning("one job fewer goes on, as " + reason);
  }

  /// Waits a little for some. A signal ends the wait.
  std::vector<Job*> jobs_with_news() {
    std::vector<pollfd> channels;
    for (const Job& job : jobs_) {
      const bool is_busy = job.worker && !job.tasks.empty();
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
      // In a batch, nobody knows which run was the cause.
      while (!job.tasks.empty() && job.has_a_batch)
        take_out_of_batch(job, job.tasks.begin()->first, cause_of_death(status));
      if (!job.tasks.empty()) end(job, job.tasks.begin()->first, status, cause_of_death(status));
      return;
    }
    const std::string& tag = message->at(0);
    const std::string& text = message->at(1);
    const Index run = std::stoll(message->back());
    if (tag == "note") note(text);
    if (tag == "warning") console_.warning(work_.sweep.label(run) + ": " + text);
    if (tag == "error") console_.error(text);
    if (tag == "progress") job.tasks.at(run).done = std::stod(message->at(2));
    if (tag == ending_tag) end(job, run, std::stoi(text), message->at(2));
    if (tag == busy_tag) give_up(job, run, text);
    if (tag == alone_tag) take_out_of_batch(job, run, text);
  }

  /// Most runs have the same notes, or nearly.
  void note(const std::string& text) {
    constexpr std::size_t most_notes = 10;
    if (notes_.size() < most_notes && notes_.insert(text).second) console_.note(text);
  }

  void end(Job& job, Index run, int exit_status, const std::string& error) {
    const Failure ending{exit_status, error, work_.submission};
    const auto has = [&](ExitStatus status) { return ending.status == static_cast<int>(status); };
    // A failure may have spoilt the GPU's context, and a request to stop is permanent.
    if (has(ExitStatus::stopped) ||
        (!has(ExitStatus::done) && !has(ExitStatus::bad_input) && !job.tasks.at(run).is_in_a_batch))
      job.is_spent = true;
    const Demand& demand = *take_from(job, run).demand;
    ended_work_ += demand.cell_steps;
    ++ended_;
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
      for (const auto& [run, task] : job.tasks) work += task.done * task.demand->cell_steps;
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
  std::deque<Task> waiting_;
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
    std::optional<Subprocess> started;
    Subprocess& worker = start_worker(started, work, slot, std::nullopt);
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
