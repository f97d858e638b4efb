#include "app/sweep/worker.hpp"

#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <list>
#include <thread>

#include "app/run.hpp"
#include "app/sweep/freezing.hpp"
#include "outputs/initial_files.hpp"
#include "physics/checks.hpp"
#include "physics/preparation.hpp"
#include "support/host.hpp"
#include "support/text.hpp"

namespace wigner::sweep {
namespace {

/// Carries out orders, on one thread.
class Worker {
 public:
  Worker(const WorkerSetup& setup, const Channel& channel, const StopRequest& stop)
      : setup_(setup), channel_(channel), stop_(stop), sweep_(setup.source) {}

  void carry_out(const Message& order) {
    number_ = std::stoll(order.at(1));
    send(attempt(order));
  }

 private:
  void send(Message message) const {
    static std::mutex mutex;
    message.push_back(std::to_string(number_));
    const std::lock_guard lock(mutex);
    channel_.send(message);
  }

  /// Returns the last message about this order.
  Message attempt(const Message& order) {
    const auto ending = [](ExitStatus status, const std::string& error) -> Message {
      return {ending_tag, std::to_string(static_cast<int>(status)), error};
    };
    try {
      if (order.at(0) != check_tag) return ending(make_run(order), "");
      check(static_cast<Effort>(std::stoi(order.at(2))));
      return ending(ExitStatus::done, "");
    } catch (const BusyGpu& error) {
      return {busy_tag, error.what()};
    } catch (const TooLargeForABatch& error) {
      return {alone_tag, error.what()};
    } catch (const gpu::GpuError& error) {
      // In a batch, other runs may be the cause.
      if (order.at(0) == batch_tag) return {alone_tag, error.what()};
      return ending(ExitStatus::failed, error.what());
    } catch (const std::exception&) {
      const auto [status, error] = result_of_exception();
      return ending(status, error);
    }
  }

  [[nodiscard]] config::Config own_config() const {
    config::Config config = sweep_.config_of(number_);
    Description& description = config.description;
    config.directory = SweepDirectory(setup_.directory).run(number_);
    description.compute.device = setup_.slot.device.value_or(description.compute.device);
    if (description.compute.threads == 0) description.compute.threads = setup_.slot.threads;
    return config;
  }

  void check(Effort effort) {
    config::Config config = own_config();
    config::locating_errors(config, [&] {
      open_initial_files(config);
      const Description start = starting_point(config.description);
      check_equation(prepared(start));
      accuracy::examine_start(
          start, effort,
          {[](const Finding&) {},
           [](double, const std::string&) { StopRequest::throw_if_signalled(); }});
    });
  }

  ExitStatus make_run(const Message& order) {
    config::Config config = own_config();
    Description& description = config.description;
    if (order.at(0) == batch_tag) description.compute.threads = 1;
    const double gpu_bytes = std::stod(order.at(2));
    if (gpu_bytes > 0) {
      const Resources resources = Hardware(description.compute).resources();
      if (std::holds_alternative<gpu::DeviceInfo>(resources.gpu) &&
          resources.gpu_bytes < gpu_bytes) {
        throw BusyGpu(fmt::format("GPU {} has only {} free", description.compute.device,
                                  format_bytes(resources.gpu_bytes)));
      }
    }
    const SweepDirectory directory(setup_.directory);
    take_checksums(description);
    require_frozen_snapshots(description, directory);

    const bool is_new = !std::filesystem::exists(config.directory);
    directory.remove_failure(number_);
    Console console(Verbosity::all, &stop_,
                    [&](std::string_view kind, const std::string& text, double done) {
                      send({std::string(kind), text, std::to_string(done)});
                    });
    OldResults old_results = is_new ? OldResults::refuse : setup_.old_results;
    if (!is_new && order.back() == again_tag && old_results == OldResults::refuse)
      old_results = OldResults::resume;
    return run(config, old_results, Report::none, console).exit_status();
  }

  const WorkerSetup& setup_;
  const Channel& channel_;
  const StopRequest& stop_;
  config::Sweep sweep_;
  Index number_ = 0;  ///< Of the present run.
};

/// Threads that each take the next order.
class Batch {
 public:
  Batch(const WorkerSetup& setup, const Channel& channel, const StopRequest& stop) {
    for (int number = 0; number < setup.slot.batch; ++number) {
      threads_.emplace_back([&, this, number](const std::stop_token& is_over) {
        bind_to_place(number, setup.slot.batch);
        Hardware::join_batch(setup.slot.bytes_in_a_batch);
        Worker worker(setup, channel, stop);
        while (const std::optional<Message> order = next_order(is_over)) worker.carry_out(*order);
      });
    }
  }

  void add(Message order) {
    const std::lock_guard lock(mutex_);
    orders_.push_back(std::move(order));
    has_news_.notify_one();
  }

 private:
  std::optional<Message> next_order(const std::stop_token& is_over) {
    std::unique_lock lock(mutex_);
    if (!has_news_.wait(lock, is_over, [&] { return !orders_.empty(); })) return std::nullopt;
    Message order = std::move(orders_.front());
    orders_.pop_front();
    return order;
  }

  std::mutex mutex_;
  std::condition_variable_any has_news_;
  std::deque<Message> orders_;
  std::list<std::jthread> threads_;
};

std::string text_of(const auto& optional) { return optional ? fmt::format("{}", *optional) : ""; }

}  // namespace

Message WorkerSetup::to_message() const {
  Message message{source.path,
                  source.text,
                  directory,
                  std::to_string(static_cast<int>(old_results)),
                  text_of(seconds_left),
                  text_of(slot.device),
                  std::to_string(slot.threads),
                  std::to_string(slot.batch),
                  std::to_string(slot.bytes_in_a_batch)};
  message.insert(message.end(), source.overrides.begin(), source.overrides.end());
  return message;
}

WorkerSetup WorkerSetup::from(const Message& message) {
  WorkerSetup setup{.source = {message.at(0), message.at(1), {}},
                    .directory = message.at(2),
                    .old_results = static_cast<OldResults>(std::stoi(message.at(3))),
                    .seconds_left = std::nullopt,
                    .slot = {.device = std::nullopt,
                             .threads = std::stoi(message.at(6)),
                             .cpus = {},
                             .batch = std::stoi(message.at(7)),
                             .bytes_in_a_batch = std::stod(message.at(8))}};
  if (!message[4].empty()) setup.seconds_left = std::stod(message[4]);
  if (!message[5].empty()) setup.slot.device = std::stoi(message[5]);
  setup.source.overrides.assign(message.begin() + 9, message.end());
  return setup;
}

ExitStatus serve() { return serve(Channel(STDIN_FILENO)); }

ExitStatus serve(const Channel& channel) {
  const std::optional<Message> first = channel.receive();
  return first ? serve(WorkerSetup::from(*first), channel) : ExitStatus::failed;
}

ExitStatus serve(const WorkerSetup& setup, const Channel& channel) {
  // CUDA's default is 8, and queues that share one wait for each other.
  if (setup.slot.batch > 1) ::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  const StopRequest stop(setup.seconds_left);
  Worker worker(setup, channel, stop);
  Subprocess::begin();
  std::optional<Batch> batch;
  while (std::optional<Message> order = channel.receive()) {
    if (order->at(0) != batch_tag) {
      worker.carry_out(*order);
      continue;
    }
    if (!batch) batch.emplace(setup, channel, stop);
    batch->add(std::move(*order));
  }
  return ExitStatus::done;
}

}  // namespace wigner::sweep
