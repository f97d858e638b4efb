// Making and changing a simulation. time_loop.cpp advances it.

#include "simulation/simulation.hpp"

#include "initial/kinds.hpp"
#include "physics/checks.hpp"
#include "propagators/resampling.hpp"
#include "support/text.hpp"

namespace wigner {

Simulation::Simulation(const Description& description, Observers first)
    : observers(std::move(first)),
      setup_(std::make_shared<Setup>(description, spare_memory_for_initial_state(description))) {
  const auto in_use = setup_->hardware.use();
  progress_.timeline = description.timeline;
  const std::vector<Finding> of_equation = check_equation(setup_->stepped);
  const auto keep = [&](const Finding& finding) { progress_.health.findings.push_back(finding); };
  check_initial_state(setup_->stepped, {keep, nullptr});
  start(of_equation);
  state_ = build_initial_state(setup_->stepped, setup_->backend(), listener());
  compile(progress_.timeline);
}

Simulation::Simulation(const Description& description, Progress progress,
                       const std::function<void(State&)>& load, Observers first)
    : observers(std::move(first)),
      setup_(std::make_shared<Setup>(description, SpareMemory{})),
      progress_(std::move(progress)),
      is_measured_(true),
      last_finite_step_(progress_.step) {
  const auto in_use = setup_->hardware.use();
  start(check_equation(setup_->stepped));
  state_ = setup_->backend().make_state(description.grid, description.compute.precision);
  load(*state_);
  compile(progress_.timeline);
}

void Simulation::start(const std::vector<Finding>& findings) {
  std::vector<Finding>& known = progress_.health.findings;
  for (const Finding& finding : findings) {
    if (std::ranges::count(known, describe(finding), describe) == 0) known.push_back(finding);
  }
  notify(&Observer::on_setup, *setup_);
  for (const Finding& finding : known) notify(&Observer::on_finding, finding);
  setup_->backend().expect(setup_->problem);
}

Listener Simulation::listener() {
  return {[this](const Finding& finding) {
            progress_.health.findings.push_back(finding);
            notify(&Observer::on_finding, finding);
          },
          [this](double done, const std::string& status) {
            notify(&Observer::on_building, done, status);
          }};
}

void Simulation::set_model(Description next) {
  if (next.hamiltonian.hbar != description().hamiltonian.hbar) {
    throw KeyError("hamiltonian.hbar", "W would then stand for another state; start anew");
  }
  const Step step = progress_.step;
  const double size = next.timeline.step_size;
  Timeline& timeline = next.timeline;
  timeline = Timeline{time(), step, time(), size, step, time(), timeline.substeps}.continued(
      step, std::max(timeline.end, time() + size));

  const Compute& compute = description().compute;
  const bool stays = next.grid == description().grid && next.compute == compute;
  const bool drifts_on = description().conserves_energy();
  adopt(next, stays ? nullptr : state_, "grid", true);
  progress_.timeline = timeline;
  restart_measuring(drifts_on);
}

void Simulation::regrid(const Grid& grid) {
  Description next = description();
  next.grid = grid;
  set_model(next);
}

void Simulation::set_state(const std::shared_ptr<StateSource>& source) {
  adopt(description(), source, "W", true);
  restart_measuring(false);
}

/// Without a source the state stays, unless the propagator moves between the CPU and a GPU.
void Simulation::adopt(const Description& next, std::shared_ptr<StateSource> source,
                       const std::string& key, bool is_a_change) {
  require_whole_step();
  const auto in_use = setup_->hardware.use();
  propagator_.reset();  // The memory may not hold two.
  shifter_.reset();
  const auto setup = std::make_shared<Setup>(
      next, source ? SpareMemory{.host_bytes = resampling_bytes(source->grid(), next.grid)}
                   : SpareMemory{.state_bytes = -setup_->problem.state_bytes()});
  const auto also_in_use = setup->hardware.use();
  std::vector<Finding> findings = check_equation(setup->stepped);
  const auto is_on_cpu = [](const Setup& either) {
    return either.choice.kind == PropagatorKind::cpu;
  };
  if (!source && is_on_cpu(*setup) != is_on_cpu(*setup_)) source = state_;
  if (source) {
    const StoredState stored{key, {}, "", [&] { return source; }, std::nullopt};
    const Listener keep{[&](const Finding& finding) { findings.push_back(finding); }, nullptr};
    const initial::Context context{next.grid, next.hamiltonian, key, keep, next};
    initial::check(stored, context);
    std::shared_ptr<State> state = setup->backend().make_state(next.grid, next.compute.precision);
    initial::transfer(stored, context, *state);
    state_ = std::move(state);
  }
  // A change may be the remedy, so what has been found must show again to count.
  if (is_a_change && (source || !progress_.health.findings.empty())) progress_.health = {};
  source.reset();
  setup_ = setup;
  for (const Finding& finding : findings) {
    if (!progress_.health.has_found(finding.cause)) listener().finding(finding);
  }
}

void Simulation::apply(const Stages& stages) {
  require_whole_step();
  const auto in_use = setup_->hardware.use();
  const Grid& grid = description().grid;
  const Scheme scheme{{time() + 1, 1, time()}, {grid.momenta(), 0, 0}, stages};
  setup_->backend()
      .compile({grid, scheme, FactoredProbes({1}), state_->precision()}, *state_)
      ->advance(1, 1, Stagger::whole_step);
  restart_measuring(description().conserves_energy());
}

void Simulation::restart_measuring(bool drifts_on) {
  expect_jump_in_energy(progress_.health, drifts_on);
  is_measured_ = false;
}

Simulation Simulation::clone(Observers first) const {
  Simulation copy;
  copy.observers = std::move(first);
  copy.setup_ = setup_;
  copy.progress_ = progress_;
  copy.is_measured_ = is_measured_;
  copy.last_finite_step_ = last_finite_step_;
  choose_propagator(setup_->problem, setup_->choice.kind, setup_->hardware.resources());
  copy.state_ = copy_of_state(state_->unit());
  return copy;
}

std::shared_ptr<State> Simulation::copy_of_state(double unit) const {
  const auto in_use = setup_->hardware.use();
  const Resources free = setup_->hardware.resources();
  const double bytes = setup_->problem.state_bytes();
  if (bytes > (setup_->choice.kind == PropagatorKind::cpu ? free.host_bytes : free.gpu_bytes)) {
    throw RunError(
        fmt::format("the memory has no room for a copy of W, of {}", format_bytes(bytes)));
  }
  std::unique_ptr<State> copy = setup_->backend().make_state(state_->grid(), state_->precision());
  copy->assign(*state_, unit);
  return {copy.release(), [device = setup_](State* state) { delete state; }};
}

void Simulation::release_state() {
  const auto in_use = setup_->hardware.use();
  propagator_.reset();
  shifter_.reset();
  state_.reset();
}

void Simulation::require_whole_step() const {
  if (progress_.is_half_kick_ahead)
    throw InputError("the state is half a kick ahead; advance it first");
}

}  // namespace wigner
