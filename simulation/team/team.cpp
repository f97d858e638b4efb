#include "simulation/team/team.hpp"

#include <fmt/format.h>

#include <thread>

namespace wigner {
namespace {

Team* the_team = nullptr;

/// The first process may be in a long pass when another fails.
constexpr std::chrono::seconds time_to_take_up_an_error{10};

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace

Team::Team(std::unique_ptr<Processes> all) : processes_(std::move(all)) { the_team = this; }
Team::~Team() { the_team = nullptr; }
Team* Team::joined() { return the_team; }

std::optional<std::string> Team::serve() {
  std::string error;
  try {
    while (true) {
      std::string message;
      processes_->broadcast(message);
      const orders::Order order = orders::decode(message);
      if (std::holds_alternative<orders::End>(order)) break;
      carry_out(order);
    }
    leave();
    return std::nullopt;
  } catch (const std::bad_alloc&) {
    error = "out of memory; use fewer points, or more nodes";
  } catch (const std::exception& failure) {
    error = failure.what();
  }
  processes_->report(error);
  std::this_thread::sleep_for(time_to_take_up_an_error);
  return fmt::format("process {}: {}", processes_->rank, error);
}

void Team::require_intact() const {
  if (failure_) throw RunError(*failure_);
}

Team::Reply Team::give(const orders::Order& order) {
  require_intact();
  try {
    std::string message = orders::encode(order);
    processes_->broadcast(message);
    return carry_out(order);
  } catch (const std::exception& error) {
    failure_ = error.what();
    throw;
  }
}

void Team::try_and_give(const orders::Order& order) {
  require_intact();
  carry_out(order);
  try {
    std::string message = orders::encode(order);
    processes_->broadcast(message);
  } catch (const std::exception& error) {
    failure_ = error.what();
    throw;
  }
}

void Team::drop(orders::Number number) noexcept {
  try {
    give(orders::Drop{number});
  } catch (const std::exception&) {
    return;  // The next order reports it, and the end frees what is left.
  }
}

void Team::end(ExitStatus status) {
  try {
    give(orders::End{});
    leave();
  } catch (const std::exception&) {
    processes_->abort(status == ExitStatus::done ? ExitStatus::failed : status);
  }
}

void Team::leave() {
  steppers_.clear();
  slabs_.clear();
  transports_.clear();
  processes_->leave();
}

slabs::Transport& Team::transport_for(gpu::Device* device) {
  return transports_.try_emplace(device, *processes_, device).first->second;
}

/// The least that any process has, where those on one node or one card divide its memory.
Resources Team::survey(const Compute& compute) {
  const Hardware hardware(compute);
  const auto in_use = hardware.use();
  gpu::Device* const device = hardware.device();
  const std::string card = device != nullptr ? device->identity() : "";
  const std::vector<std::string> cards = processes_->gather(card);
  const auto without = std::ranges::find(cards, "");
  const std::string exchange = without == cards.end() ? transport_for(device).name : "";

  Resources resources = hardware.own_resources();
  const auto* const refusal = std::get_if<Refusal>(&resources.gpu);
  const std::vector<std::string> reasons =
      processes_->gather(refusal != nullptr ? refusal->reason : "");
  if (const auto rank = without - cards.begin(); rank > 0 && without != cards.end())
    resources.gpu = Refusal{fmt::format("for process {}, {}", rank, reasons[rank])};
  const auto least = [&](double bytes, Index sharing) {
    std::vector<double> all(processes_->count);
    all[processes_->rank] = bytes / static_cast<double>(sharing);
    processes_->sum(all);
    return std::ranges::min(all);
  };
  resources.gpu_bytes = least(resources.gpu_bytes, std::ranges::count(cards, card));
  resources.host_bytes = least(resources.host_bytes, processes_->count_on_node);
  resources.processes = processes_->count;
  resources.gpu_exchange = exchange;
  return resources;
}

Team::Reply Team::carry_out(const orders::Order& order) {
  using namespace orders;
  std::shared_ptr<void> in_use;
  const auto slab = [&](Number number) -> slabs::Slab& {
    const HeldSlab& held = slabs_.at(number);
    if (!in_use) in_use = held.hardware.use();
    return *held.slab;
  };
  const auto stepper = [&](Number number) -> slabs::SlabStepper& {
    slab(steppers_.at(number).state);
    return *steppers_.at(number).stepper;
  };
  const Overloaded cases{
      [](const End&) {},
      [&](const Survey& given) { return survey(given.compute); },
      [&](const MakeState& given) {
        const Hardware hardware(given.compute);
        in_use = hardware.use();
        auto made = std::make_unique<slabs::Slab>(
            given.grid, given.compute.precision,
            hardware.own_backend(given.compute.propagator.value_or(PropagatorKind::cpu)),
            transport_for(hardware.device()));
        slabs_.emplace(given.state, HeldSlab{hardware, std::move(made)});
      },
      [&](const Compile& given) {
        auto made = std::make_unique<slabs::SlabStepper>(given.problem, slab(given.state),
                                                         given.alternates);
        steppers_.emplace(given.propagator, HeldStepper{given.state, std::move(made)});
      },
      [&](const Drop& given) {
        steppers_.erase(given.number);
        slabs_.erase(given.number);
      },
      [&](const Fill& given) { return slab(given.state).fill(given.w, given.factor); },
      [&](const FillFromModes& given) { slab(given.state).fill_from_modes(given.modes); },
      [&](const Combine& given) {
        slab(given.state).combine(given.weight, slab(given.other), given.other_weight);
      },
      [&](const SumProducts& given) { return slab(given.state).sum_products(slab(given.other)); },
      [&](const Project& given) { return slab(given.state).project(); },
      [&](const Transfer& given) {
        slab(given.state).transfer(given.first, given.buffer, given.writes);
      },
      [&](const TakeStep& given) {
        stepper(given.propagator).take_step(given.now, given.start, given.end, given.parts);
      },
      [&](const AtAWholeStep& given) {
        given.opens ? stepper(given.propagator).open(given.now, given.time)
                    : stepper(given.propagator).record_sums(given.now, given.time);
      },
      [&](const TakeRecords& given) { return stepper(given.propagator).take_records(); }};
  return std::visit(
      [&](const auto& given) -> Reply {
        if constexpr (std::is_void_v<decltype(cases(given))>) {
          cases(given);
          return {};
        } else {
          return cases(given);
        }
      },
      order);
}

}  // namespace wigner
