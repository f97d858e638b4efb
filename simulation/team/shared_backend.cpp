// A state and a propagator as the first process sees them. Each call is an order to the team.

#include "simulation/team/team.hpp"

namespace wigner {
namespace {

class SharedState final : public State {
 public:
  SharedState(Team& team, Compute compute, const Grid& grid, Precision precision)
      : State(grid, precision), number(team.new_number()), team_(team), compute_(compute) {
    compute.precision = precision;
    team.try_and_give(orders::MakeState{number, compute, grid});
  }
  SharedState(const SharedState&) = delete;
  SharedState& operator=(const SharedState&) = delete;
  ~SharedState() override { team_.drop(number); }

  HostMemory allocate_on_host(std::size_t bytes) override {
    return {::operator new(bytes), [](void* memory) { ::operator delete(memory); }};
  }

  CellSums project() override {
    CellSums sums = std::get<CellSums>(team_.give(orders::Project{number}));
    for (std::vector<double>& plane : sums.planes) {
      for (double& value : plane) value *= unit();
    }
    if (!grid().has(Axis::y)) {
      std::vector<double>& plane = sums.planes[projection_of(Axis::x, Axis::p_x)];
      plane.resize(grid().cells());
      read(0, plane);
    }
    return {std::move(sums.planes), unit() * sums.total, unit() * sums.negative,
            unit() * (unit() * sums.square)};
  }

  [[nodiscard]] std::unique_ptr<State> make_in_main_memory(const Grid& grid) const override {
    if (!slabs::can_split(grid, team_.processes().count, true))
      return State::make_in_main_memory(grid);
    Compute on_cpu = compute_;
    on_cpu.propagator = PropagatorKind::cpu;
    return std::make_unique<SharedState>(team_, on_cpu, grid, Precision::float64);
  }

  const orders::Number number;

 private:
  static orders::Number number_of(const State& other) {
    return dynamic_cast<const SharedState&>(other).number;
  }

  double fill_cells(const Expression& w, double factor) override {
    return std::get<double>(team_.give(orders::Fill{number, w, factor}));
  }

  void fill_cells_from_modes(const ComplexExpression& modes) override {
    team_.give(orders::FillFromModes{number, modes});
  }

  void combine_cells(double weight, const State& other, double other_weight) override {
    team_.give(orders::Combine{number, weight, number_of(other), other_weight});
  }

  void write_bytes(std::size_t first, std::size_t count, const void* source) override {
    team_.give(orders::Transfer{
        number, true, first, {static_cast<std::byte*>(const_cast<void*>(source)), count}});
  }

  void read_bytes(std::size_t first, std::size_t count, void* destination) override {
    team_.give(
        orders::Transfer{number, false, first, {static_cast<std::byte*>(destination), count}});
  }

  std::vector<double> sum_products(const State& other) override {
    return {std::get<double>(team_.give(orders::SumProducts{number, number_of(other)}))};
  }

  Team& team_;
  Compute compute_;
};

class SharedPropagator final : public Propagator {
 public:
  SharedPropagator(Team& team, Problem given, SharedState& state, bool alternates)
      : Propagator(std::move(given), state),
        team_(team),
        state_(state),
        number_(team.new_number()) {
    team.try_and_give(orders::Compile{state.number, number_, alternates, problem()});
  }
  SharedPropagator(const SharedPropagator&) = delete;
  SharedPropagator& operator=(const SharedPropagator&) = delete;
  ~SharedPropagator() override { team_.drop(number_); }

 private:
  [[nodiscard]] orders::Moment now() const {
    return {problem().scheme.timeline, step(), state_.unit()};
  }

  void take_step(double start, double end, Kick parts) override {
    team_.give(orders::TakeStep{number_, now(), start, end, parts});
  }

  /// Any other kick is part of a step.
  void kick(double time, Kick /*opening*/) override {
    team_.give(orders::AtAWholeStep{number_, now(), time, true});
  }

  void record_sums(double time) override {
    team_.give(orders::AtAWholeStep{number_, now(), time, false});
  }

  std::vector<double> take_records() override {
    return std::get<std::vector<double>>(team_.give(orders::TakeRecords{number_}));
  }

  Team& team_;
  const State& state_;
  orders::Number number_;
};

}  // namespace

Backend shared_backend(Team& team, const Compute& compute, Backend own,
                       slabs::TableBytes table_bytes) {
  const int count = team.processes().count;
  Backend shared;
  shared.make_state = [&team, compute, count, alone = own.make_state](
                          const Grid& grid, Precision precision) -> std::unique_ptr<State> {
    if (!slabs::can_split(grid, count, compute.propagator == PropagatorKind::cpu))
      return alone(grid, precision);
    return std::make_unique<SharedState>(team, compute, grid, precision);
  };
  shared.compile = [&team, count, bytes = std::move(table_bytes), alone = std::move(own.compile)](
                       Problem problem, State& state) -> std::unique_ptr<Propagator> {
    auto* const split = dynamic_cast<SharedState*>(&state);
    if (split == nullptr) return alone(std::move(problem), state);
    const bool alternates = slabs::cost_on_slabs(problem, count, bytes).alternates;
    return std::make_unique<SharedPropagator>(team, std::move(problem), *split, alternates);
  };
  return shared;
}

}  // namespace wigner
