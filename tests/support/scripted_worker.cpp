#include "tests/support/scripted_worker.hpp"

#include <unistd.h>

#include "app/sweep/worker.hpp"
#include "support/subprocess.hpp"

namespace wigner::testing {

int serve_as_scripted() {
  using namespace sweep;
  const Channel channel(STDIN_FILENO);
  const WorkerSetup setup = WorkerSetup::from(channel.receive().value_or(Message{}));
  if (!setup.slot.device) return static_cast<int>(serve(setup, channel));
  const int device = *setup.slot.device;
  Subprocess::begin();
  while (const std::optional<Message> order = channel.receive()) {
    const std::string& run = order->at(1);
    if (device == crashing_gpu && run == "2") return 1;
    channel.send(device >= first_busy_gpu
                     ? Message{busy_tag, "GPU " + std::to_string(device) + " is taken", run}
                     : Message{ending_tag, "0", "", run});
  }
  return 0;
}

}  // namespace wigner::testing
