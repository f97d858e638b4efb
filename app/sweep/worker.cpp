#include "app/sweep/worker.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "app/input_files.hpp"
#include "app/preflight.hpp"
#include "app/run.hpp"
#include "app/sweep/freezing.hpp"
#include "core/subprocess.hpp"
#include "core/text.hpp"
#include "outputs/sweep_directory.hpp"

namespace wigner::sweep {
namespace {

/// Sends all to the parent, which has the terminal.
class Relay final : public Console {
 public:
  explicit Relay(const Channel& channel) : Console(Verbosity::progress_only), channel_(channel) {}

  void note(std::string_view text) override { channel_.send({note_tag, std::string(text)}); }

  void warning(const std::string& text) override {
    Console::warning(text);
    channel_.send({warning_tag, text});
  }

  void show_progress(double done, std::string_view /*details*/) override {
    channel_.send({progress_tag, std::to_string(done)});
    since_progress_ = {};
  }

  void show_set_up(double /*done*/, std::string_view /*details*/) override {}
  [[nodiscard]] bool wants_progress() const override { return since_progress_.seconds() > 0.1; }

 private:
  const Channel& channel_;
  Stopwatch since_progress_;
};

class Worker {
 public:
  Worker(const Briefing& briefing, const Channel& channel)
      : briefing_(briefing),
        channel_(channel),
        stop_(briefing.seconds_left),
        sweep_(briefing.source) {}

  /// Returns the last message about this order.
  Message attempt(const Message& order) {
    const auto ending = [](ExitStatus status, const std::string& error) -> Message {
      return {ending_tag, std::to_string(static_cast<int>(status)), error};
    };
    try {
      const Index number = std::stoll(order.at(1));
      if (order.at(0) == run_tag) return ending(carry_out(number, std::stod(order.at(2))), "");
      check(number, static_cast<Patience>(std::stoi(order.at(2))));
      return ending(ExitStatus::done, "");
    } catch (const BusyGpu& error) {
      return {busy_tag, error.what()};
    } catch (const std::exception&) {
      const auto [status, error] = current_mishap();
      return ending(status, error);
    }
  }

 private:
  [[nodiscard]] config::Config config_of(Index number) const {
    config::Config config = sweep_.config_of(number);
    Description& description = config.description;
    description.output.directory = SweepDirectory(briefing_.directory).run(number);
    description.compute.device = briefing_.seat.device.value_or(description.compute.device);
    if (description.compute.threads == 0) description.compute.threads = briefing_.seat.threads;
    return config;
  }

  void check(Index number, Patience patience) {
    config::Config config = config_of(number);
    const Description& description = config.description;
    config::locating_errors(config, [&] {
      check_equation(description);
      examine_stored_states(config);
      hardware_.select(description.compute);
      examine_initial_state(
          description, problem_of(description, Series(description)), hardware_, patience,
          {[](const Warning&) {},
           [](double, const std::string&) { StopRequest::throw_if_signalled(); }});
    });
  }

  ExitStatus carry_out(Index number, double gpu_bytes) {
    config::Config config = config_of(number);
    Description& description = config.description;
    if (gpu_bytes > 0) {
      hardware_.select(description.compute);
      const Resources resources = hardware_.resources();
      if (std::holds_alternative<gpu::DeviceInfo>(resources.gpu) &&
          resources.gpu_bytes < gpu_bytes) {
        throw BusyGpu(fmt::format("GPU {} has only {} free", description.compute.device,
                                  format_bytes(resources.gpu_bytes)));
      }
    }
    const SweepDirectory directory(briefing_.directory);
    take_checksums(description);
    require_frozen_snapshots(description, directory);

    const bool is_new = !std::filesystem::exists(description.output.directory);
    directory.remove_failure(number);
    Relay console(channel_);
    return exit_status_of(run(config, is_new ? OldResults::refuse : briefing_.old_results, stop_,
                              hardware_, console));
  }

  const Briefing& briefing_;
  const Channel& channel_;
  StopRequest stop_;
  config::Sweep sweep_;
  Hardware hardware_;
};

std::string text_of(const auto& optional) { return optional ? fmt::format("{}", *optional) : ""; }

}  // namespace

Message Briefing::to_message() const {
  Message message{source.path,
                  source.text,
                  directory,
                  std::to_string(static_cast<int>(old_results)),
                  text_of(seconds_left),
                  text_of(seat.device),
                  std::to_string(seat.threads)};
  message.insert(message.end(), source.overrides.begin(), source.overrides.end());
  return message;
}

Briefing Briefing::from(const Message& message) {
  Briefing briefing{
      .source = {message.at(0), message.at(1), {}},
      .directory = message.at(2),
      .old_results = static_cast<OldResults>(std::stoi(message.at(3))),
      .seconds_left = std::nullopt,
      .seat = {.device = std::nullopt, .threads = std::stoi(message.at(6)), .cpus = {}}};
  if (!message[4].empty()) briefing.seconds_left = std::stod(message[4]);
  if (!message[5].empty()) briefing.seat.device = std::stoi(message[5]);
  briefing.source.overrides.assign(message.begin() + 7, message.end());
  return briefing;
}

ExitStatus serve() {
  const Channel channel(STDIN_FILENO);
  const std::optional<Message> first = channel.receive();
  if (!first) return ExitStatus::failed;
  const Briefing briefing = Briefing::from(*first);
  Worker worker(briefing, channel);
  Subprocess::begin();
  while (const std::optional<Message> order = channel.receive()) {
    channel.send(worker.attempt(*order));
  }
  return ExitStatus::done;
}

}  // namespace wigner::sweep
