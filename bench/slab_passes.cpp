// Times the passes of one process among several, with nothing exchanged, and counts what it would
// send. So one card shows its part in a grid that needs many. bench/processes.py starts it:
//
//     slab_passes PROCESSES STEPS CONFIG [KEY=VALUE]...

#include <iostream>

#include "input/config.hpp"
#include "propagators/backends.hpp"
#include "propagators/slabs/slab_stepper.hpp"
#include "simulation/setup.hpp"
#include "support/stopwatch.hpp"

namespace wigner {
namespace {

/// The first of several processes, whose messages go nowhere.
class Alone final : public Processes {
 public:
  void broadcast(std::string& /*text*/) override {}
  std::vector<std::string> gather(const std::string& own) override {
    return std::vector(count, own);
  }
  void sum(std::span<double> /*values*/) override {}
  void all_to_all(std::span<const Bytes> /*sent*/, std::span<const Bytes> /*received*/) override {}
  void leave() override {}
  void send(int /*to*/, Bytes /*bytes*/) override {}
  void receive(int /*from*/, Bytes /*bytes*/) override {}
  void report(const std::string& /*error*/) override {}
  int signal_of_others() override { return 0; }
  [[noreturn]] void abort(ExitStatus /*status*/) override { std::terminate(); }
};

/// Prints the seconds of a step, and the bytes that it sends.
void measure(int processes, Step steps, const Description& description) {
  const Hardware hardware(description.compute);
  const auto in_use = hardware.use();
  const Problem problem = problem_of(description);
  Alone alone;
  alone.count = processes;
  slabs::Transport transport(alone, hardware.device());
  double sent_bytes = 0;
  transport.all_to_all = [&](std::span<const Bytes> sent, std::span<const Bytes> /*received*/) {
    for (const Bytes& message : sent.subspan(1)) sent_bytes += static_cast<double>(message.count);
  };

  slabs::Slab slab(problem.grid, problem.precision, hardware.own_backend(PropagatorKind::fused),
                   transport);
  // A card draws less power on cells that are all alike.
  const Expression noise =
      compose(Operation::sin, {1e3 * (Variable::x + Expression(Variable::p_y)) *
                               (Variable::y + Expression(Variable::p_x))});
  slab.view(Axis::y, slab.partition.slab(Axis::y))->fill(noise);
  slab.fill(noise, 1);
  slabs::SlabStepper stepper(problem, slab, true);
  const Timeline& timeline = problem.scheme.timeline;
  const auto take_steps = [&](Step first, Step count) {
    for (Step step = first; step < first + count; ++step) {
      stepper.take_step({timeline, step, 1}, timeline.time(step - 1), timeline.time(step),
                        {.close = true, .record = true, .open = true});
    }
    stepper.take_records();
  };
  take_steps(1, 2);
  sent_bytes = 0;
  const Stopwatch stepping;
  take_steps(3, steps);
  const auto count = static_cast<double>(steps);
  std::cout << stepping.seconds() / count << ' ' << sent_bytes / count << '\n';
}

}  // namespace
}  // namespace wigner

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::string& config = words.at(2);
  const auto source = wigner::config::Source::from_file(config, {words.begin() + 3, words.end()});
  wigner::measure(std::stoi(words[0]), std::stoi(words[1]), source.parse().description);
  wigner::Hardware::close_gpus();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
