#include <new>

#include "app/commands.hpp"
#include "app/stop_request.hpp"
#include "core/errors.hpp"

namespace wigner {

Mishap current_mishap() {
  try {
    throw;
  } catch (const Interrupted& interruption) {
    return {ExitStatus::stopped, interruption.what()};
  } catch (const InputError& error) {
    return {ExitStatus::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {ExitStatus::failed, "out of memory; use fewer points"};
  } catch (const std::exception& error) {
    return {ExitStatus::failed, error.what()};
  }
}

}  // namespace wigner
