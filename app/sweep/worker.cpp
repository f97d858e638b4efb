#include "app/sweep/worker.hpp"

#include <unistd.h>

#include "app/run.hpp"
#include "app/sweep/freezing.hpp"
#include "outputs/initial_files.hpp"
#include "physics/checks.hpp"
#include "physics/preparation.hpp"
#include "support/text.hpp"

namespace wigner::sweep {
namespace {

class Worker {
 public:
  Worker(const WorkerSetup& setup, const Channel& channel)
      : setup_(setup), channel_(channel), stop_(setup.seconds_left), sweep_(setup.source) {}

  /// Returns the last message about this order.
  Message attempt(const Message& order) {
    const auto ending = [](ExitStatus status, const std::string& error) -> Message {
      return {ending_tag, std::to_string(static_cast<int>(status)), error};
    };
    try {
      const Index number = std::stoll(order.at(1));
      if (order.at(0) == run_tag) return ending(carry_out(number, std::stod(order.at(2))), "");
      check(number, static_cast<Effort>(std::stoi(order.at(2))));
      return ending(ExitStatus::done, "");
    } catch (const BusyGpu& error) {
      return {busy_tag, error.what()};
    } catch (const std::exception&) {
      const auto [status, error] = result_of_exception();
      return ending(status, error);
    }
  }

 private:
  [[nodiscard]] config::Config config_of(Index number) const {
    config::Config config = sweep_.config_of(number);
    Description& description = config.description;
    config.directory = SweepDirectory(setup_.directory).run(number);
    description.compute.device = setup_.slot.device.value_or(description.compute.device);
    if (description.compute.threads == 0) description.compute.threads = setup_.slot.threads;
    return config;
  }

  void check(Index number, Effort effort) {
    config::Config config = config_of(number);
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

  ExitStatus carry_out(Index number, double gpu_bytes) {
    config::Config config = config_of(number);
    Description& description = config.description;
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
    directory.remove_failure(number);
    Console console(Verbosity::all, &stop_,
                    [&](std::string_view kind, const std::string& text, double done) {
                      channel_.send({std::string(kind), text, std::to_string(done)});
                    });
    return run(config, is_new ? OldResults::refuse : setup_.old_results, Report::none, console)
        .exit_status();
  }

  const WorkerSetup& setup_;
  const Channel& channel_;
  StopRequest stop_;
  config::Sweep sweep_;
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
                  std::to_string(slot.threads)};
  message.insert(message.end(), source.overrides.begin(), source.overrides.end());
  return message;
}

WorkerSetup WorkerSetup::from(const Message& message) {
  WorkerSetup setup{
      .source = {message.at(0), message.at(1), {}},
      .directory = message.at(2),
      .old_results = static_cast<OldResults>(std::stoi(message.at(3))),
      .seconds_left = std::nullopt,
      .slot = {.device = std::nullopt, .threads = std::stoi(message.at(6)), .cpus = {}}};
  if (!message[4].empty()) setup.seconds_left = std::stod(message[4]);
  if (!message[5].empty()) setup.slot.device = std::stoi(message[5]);
  setup.source.overrides.assign(message.begin() + 7, message.end());
  return setup;
}

ExitStatus serve() {
  const Channel channel(STDIN_FILENO);
  const std::optional<Message> first = channel.receive();
  if (!first) return ExitStatus::failed;
  const WorkerSetup setup = WorkerSetup::from(*first);
  Worker worker(setup, channel);
  Subprocess::begin();
  while (const std::optional<Message> order = channel.receive()) {
    channel.send(worker.attempt(*order));
  }
  return ExitStatus::done;
}

}  // namespace wigner::sweep
