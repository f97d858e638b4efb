#include "tests/support/scripted_worker.hpp"

#include <unistd.h>

#include "app/sweep/worker.hpp"
#include "support/subprocess.hpp"

namespace wigner::testing {

int serve_as_scripted() {
  using namespace sweep;
  const Channel channel(STDIN_FILENO);
  const int device =
      WorkerSetup::from(channel.receive().value_or(Message{})).slot.device.value_or(0);
  Subprocess::begin();
  while (channel.receive()) {
    channel.send(device >= first_busy_gpu
                     ? Message{busy_tag, "GPU " + std::to_string(device) + " is taken"}
                     : Message{ending_tag, "0", ""});
  }
  return 0;
}

}  // namespace wigner::testing
