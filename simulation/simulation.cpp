// Making and changing a simulation. time_loop.cpp advances it.

#include "simulation/simulation.hpp"

#include "initial/kinds.hpp"
#include "physics/checks.hpp"
#include "physics/preparation.hpp"
#include "propagators/resampling.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

bool have_same_earlier_states(const Observables& a, const Observables& b) {
  const auto is_alike = [](const Correlation& first, const Correlation& second) {
    return is_same_tree(first.earlier.re, second.earlier.re) &&
           is_same_tree(first.earlier.im, second.earlier.im);
  };
  return a.survival == b.survival && std::ranges::equal(a.correlations, b.correlations, is_alike);
}

}  // namespace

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
  let_events_act(time() - 10 * margin_of_cuts(description.timeline), time());
  two_times_.start(*setup_, *state_, time());
  compile(progress_.timeline);
}

Simulation::Simulation(const Description& description, Progress progress,
                       const std::function<void(const States&)>& load, Observers first)
    : observers(std::move(first)),
      setup_(std::make_shared<Setup>(description, spare_memory_for_stepping(description))),
      progress_(std::move(progress)),
      is_measured_(true),
      last_finite_step_(progress_.step) {
  const auto in_use = setup_->hardware.use();
  start(check_equation(setup_->stepped));
  States all(description.observables.states());
  for (std::shared_ptr<State>& state : all)
    state = setup_->backend().make_state(description.grid, description.compute.precision);
  load(all);
  state_ = all.front();
  two_times_.states.assign(all.begin() + 1, all.end());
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
  const bool has_new_times = !have_same_earlier_states(next.observables, description().observables);
  adopt(next, stays ? nullptr : state_, "grid", true);
  if (has_new_times) start_two_times();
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
  start_two_times();
  restart_measuring(false);
}

/// Without a source the state stays, unless the propagator moves between the CPU and a GPU.
void Simulation::adopt(const Description& next, std::shared_ptr<StateSource> source,
                       const std::string& key, bool is_a_change) {
  require_whole_step();
  const auto in_use = setup_->hardware.use();
  drop_propagators();  // The memory may not hold two.
  shifter_.reset();
  field_of_frames_.reset();
  SpareMemory spare = spare_memory_for_stepping(next);
  if (source) spare.resampling = resampling_bytes(source->grid(), next.grid);
  if (!source) {
    spare.state_bytes =
        -setup_->problem.state_bytes() * static_cast<double>(description().observables.states());
  }
  const auto setup = std::make_shared<Setup>(next, spare);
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
    States others = two_times_.states;
    for (std::shared_ptr<State>& other : others) {
      const std::shared_ptr<State> old = other;
      other = setup->backend().make_state(next.grid, next.compute.precision);
      resample(*old, std::nullopt, *other);
    }
    state_ = std::move(state);
    two_times_.states = others;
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
  act_on(*state_, stages, time(), *setup_);
  for (const std::shared_ptr<State>& state : two_times_.evolving())
    act_on(*state, stages, time(), *setup_);
  restart_measuring(description().conserves_energy());
}

void Simulation::start_two_times() {
  const auto in_use = setup_->hardware.use();
  two_times_.start(*setup_, *state_, time());
}

void Simulation::drop_propagators() {
  propagator_.reset();
  two_times_.propagators.clear();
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
  choose_propagator(setup_->problem, setup_->choice.kind, setup_->hardware.resources(),
                    spare_memory_for_stepping(description()));
  copy.state_ = copy_of_state(state_->unit());
  const auto in_use = setup_->hardware.use();
  for (const std::shared_ptr<State>& state : two_times_.states) {
    copy.two_times_.states.push_back(
        setup_->backend().make_state(state->grid(), state->precision()));
    copy.two_times_.states.back()->assign(*state, state->unit());
  }
  return copy;
}

std::shared_ptr<State> Simulation::copy_of_state(double unit) const {
  const auto in_use = setup_->hardware.use();
  const Resources free = setup_->hardware.resources();
  const double bytes = setup_->problem.state_bytes() / setup_->choice.sharing.processes;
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
  drop_propagators();
  shifter_.reset();
  two_times_.states.clear();
  state_.reset();
}

void Simulation::require_whole_step() const {
  if (progress_.is_half_kick_ahead)
    throw InputError("the state is half a kick ahead; advance it first");
}

}  // namespace wigner
