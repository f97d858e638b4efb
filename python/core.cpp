// The module wigner_sim._core. wigner_sim/_simulation.py is what users see of it.

#include <fmt/ranges.h>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "app/commands.hpp"
#include "app/converge/converge.hpp"
#include "core/parallel.hpp"
#include "input/resuming.hpp"
#include "observables/frames.hpp"
#include "outputs/disk_need.hpp"
#include "outputs/initial_files.hpp"
#include "outputs/run_output.hpp"
#include "support/host.hpp"

namespace wigner {
namespace {

namespace nb = nanobind;

/// W, with the min and the max of each of its axes.
class Array final : public StateSource {
 public:
  using Values = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

  Array(Values values, const std::vector<std::pair<double, double>>& ends)
      : values_(std::move(values)) {
    for (std::size_t i = 0; i < values_.ndim(); ++i) {
      const Axis axis = all_axes.at(values_.ndim() == 2 ? 2 * i : i);
      grid_[axis] = {ends.at(i).first, ends.at(i).second, static_cast<Index>(values_.shape(i))};
    }
  }

  [[nodiscard]] const Grid& grid() const override { return grid_; }
  void read_slab(Index x, std::span<double> slab) override {
    std::copy_n(values_.data() + x * slab.size(), slab.size(), slab.begin());
  }

 private:
  Values values_;
  Grid grid_;
};

template <class Value>
nb::capsule owner_of(Value* value) {
  return nb::capsule(value, [](void* owned) noexcept { delete static_cast<Value*>(owned); });
}

nb::object to_numpy(std::vector<double> values) {
  auto* const kept = new std::vector(std::move(values));
  return nb::ndarray<nb::numpy, double>(kept->data(), {kept->size()}, owner_of(kept)).cast();
}

/// The times, and by name (the long name, the axes, the flat values).
nb::tuple to_python(Records records, const std::vector<Quantity>& quantities) {
  const nb::dict variables;
  records.values.resize(quantities.size());
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    std::vector<std::string_view> axes;
    for (const Axis axis : quantities[i].axes) axes.push_back(name_of(axis));
    variables[quantities[i].name.c_str()] =
        nb::make_tuple(quantities[i].long_name, axes, to_numpy(std::move(records.values[i])));
  }
  return nb::make_tuple(to_numpy(std::move(records.times)), variables);
}

/// Runs work(console) without the GIL. If `tell` raises, as it does after Ctrl-C, the work stops at
/// the next whole step, and that exception follows.
void without_gil(const nb::callable& tell, const std::function<void(Console&)>& work) {
  struct PythonConsole final : Console {
    using Console::Console;
    [[nodiscard]] std::optional<std::string> stop_reason() const override {
      return raised ? std::optional("Python") : std::nullopt;
    }
    std::exception_ptr raised;
  };
  PythonConsole console(Verbosity::all, nullptr,
                        [&](std::string_view kind, const std::string& text, double done) {
                          try {
                            const nb::gil_scoped_acquire gil;
                            if (!console.raised) tell(kind, text, done);
                          } catch (const nb::python_error&) {
                            console.raised = std::current_exception();
                          }
                          if (console.raised && kind == "building") throw Interrupted("");
                        });
  try {
    const nb::gil_scoped_release no_gil;
    work(console);
  } catch (const std::exception&) {
    if (!console.raised) throw;
  }
  if (console.raised) std::rethrow_exception(console.raised);
}

/// A copy of W, where the simulation has it.
struct Cells {
  Hardware hardware;
  std::shared_ptr<State> state;
  std::optional<int> gpu;

  [[nodiscard]] nb::object values() const {
    const auto in_use = hardware.use();
    std::vector<double> values(state->grid().cells());
    state->read(0, values);
    return to_numpy(std::move(values));
  }

  [[nodiscard]] nb::object shared() const {
    if (state->unit() != 1)
      throw InputError("in these units W is beyond single precision; take W.values");
    std::vector<std::size_t> shape;
    for (const Axis axis : state->grid().axes()) shape.push_back(state->grid()[axis].points);
    const bool is_single = state->precision() == Precision::float32;
    return nb::ndarray<nb::array_api>(
               cells_of_local(*state), shape.size(), shape.data(), owner_of(new Cells(*this)),
               nullptr, is_single ? nb::dtype<float>() : nb::dtype<double>(),
               gpu ? nb::device::cuda::value : nb::device::cpu::value, gpu.value_or(0))
        .cast();
  }
};

using Arrays = std::map<std::string, Array>;

constexpr const char* stopped_by_a_warning =
    "health.action is \"stop\", and the run has a warning; follow its remedy, or set that to "
    "\"warn\"";

/// With its initial states open, from these arrays or from files.
config::Config config_with(const Arrays& arrays, const config::Source& source) {
  config::Config config = source.parse();
  for (StoredState* const stored : config.description.stored_states()) {
    const auto found = arrays.find(stored->path);
    if (found != arrays.end())
      stored->open = [array = std::make_shared<Array>(found->second)] { return array; };
  }
  if (config.sweep) config.notes.emplace_back("this takes the base values of [sweep] alone");
  config::locating_errors(config, [&] { open_initial_files(config); });
  return config;
}

nb::dict coordinates_of(const Grid& grid) {
  nb::dict points;
  for (const Axis axis : grid.axes())
    points[nb::cast(name_of(axis))] = to_numpy(grid[axis].coordinates());
  return points;
}

nb::dict attributes_of(const config::Config& config, const Simulation& simulation) {
  const Provenance made = provenance_of(config, simulation.setup(), "");
  auto all = nb::cast<nb::dict>(nb::cast(made.numbers));
  all["program_version"] = made.program_version;
  all["config"] = made.config;
  all["propagator"] = made.propagator;
  all["precision"] = made.precision;
  all["device"] = made.device;
  all["hbar"] = made.hbar;
  all["seconds_per_step"] = simulation.speed().seconds_per_step();
  return all;
}

/// Refuses results that the memory cannot hold.
class RunnerWithRoom final : public ConsoleRunner {
 public:
  using ConsoleRunner::ConsoleRunner;

 private:
  void on_main() override {
    Description run = simulation->description();
    run.compute.precision = Precision::float64;
    const DiskNeed need(run, simulation->setup().series.quantities().size());
    if (need.at_the_end > simulation->setup().choice.spare_host_bytes) {
      throw InputError(
          "the results take " + format_bytes(need.at_the_end) +
          ", which is more memory than is free; keep less through [output], or use run");
    }
    snapshots.values.resize(1);
    snapshots.values.front().reserve(need.snapshots * run.grid.cells());
    frames.reserve(need.frames, frame_quantities(run), run.grid);
  }
};

/// The series, the frames, the snapshots, the errors, the coordinates and the attributes.
nb::tuple solve(const config::Source& source, const Arrays& arrays, const nb::callable& tell) {
  config::Config config = config_with(arrays, source);
  accuracy::Verdict verdict;
  MemoryRunner results;
  without_gil(tell, [&](Console& console) {
    console.announce(config);
    RunnerWithRoom runner(console);
    const auto found = config::locating_errors(config, [&] {
      return accuracy::search(accuracy::Attempt(starting_point(config.description)), runner);
    });
    if (!found) throw RunError(stopped_by_a_warning);
    verdict = *found;
    results = std::move(static_cast<MemoryRunner&>(runner));
  });
  const Simulation& simulation = *results.simulation;
  const Grid& grid = simulation.description().grid;
  config::write_out_choices(config, simulation.description());
  const nb::dict attributes = attributes_of(config, simulation);
  std::vector<std::string> warnings = config.warnings;
  std::ranges::transform(simulation.progress().health.findings, std::back_inserter(warnings),
                         describe);
  attributes["warnings"] = fmt::format("{}", fmt::join(warnings, "\n"));
  attributes["status"] = status_of(verdict);
  if (const auto tolerance = config.description.accuracy.tolerance)
    attributes["tolerance"] = *tolerance;
  if (!verdict.shortfall.empty()) attributes["error"] = verdict.shortfall;
  Records errors;
  std::vector<Quantity> of_errors;
  for (const accuracy::Error& error : verdict.errors) {
    errors.values.push_back({error.size});
    of_errors.push_back(
        {std::string(error_prefix) + error.name, long_name_of_error(error.name), {}});
  }
  return nb::make_tuple(
      to_python(std::move(results.series), simulation.setup().series.quantities()),
      to_python(std::move(results.frames), frame_quantities(simulation.description())),
      to_python(std::move(results.snapshots), {{"W", "Wigner function", grid.axes()}}),
      to_python(errors, of_errors), coordinates_of(grid), attributes);
}

/// A simulation with its config, and what it has measured since that was last taken.
class Solver final : private Recorder {
 public:
  Solver(const config::Source& source, const Arrays& arrays, const nb::callable& tell)
      : source_(source), config_(config_with(arrays, source)) {
    without_gil(tell, [&](Console& console) {
      console.announce(config_);
      config::locating_errors(config_, [&] {
        if (config_.description.accuracy.awaits_choices) choose(console);
        simulation_ = std::make_unique<Simulation>(config_.description, Observers{&console});
      });
    });
  }

  // NOLINTNEXTLINE(bugprone-copy-constructor-init): a copy has measured nothing yet
  Solver(const Solver& other)
      : source_(other.source_),
        config_(other.config_),
        simulation_(std::make_unique<Simulation>(other.simulation_->clone())) {}

  void advance(std::optional<double> until, const nb::callable& tell) {
    drive(config_, tell, [&](Console& /*console*/) {
      if (simulation_->advance(until.value_or(config_.description.timeline.end)) ==
          Ending::warned) {
        throw RunError(stopped_by_a_warning);
      }
    });
  }

  void update(const std::vector<std::string>& changes, const nb::callable& tell) {
    const auto names_a_change = [&](const std::string& text, const char* before, char after) {
      return std::ranges::any_of(changes, [&](const std::string& change) {
        return text.starts_with(before + change.substr(0, change.find('=')) + after);
      });
    };
    config::Source source = source_;
    std::erase_if(source.overrides, [&](const auto& old) { return names_a_change(old, "", '='); });
    source.overrides.insert(source.overrides.end(), changes.begin(), changes.end());
    config::Config next = source.parse();
    std::erase_if(next.warnings,
                  [&](const auto& text) { return !names_a_change(text, "--set ", ' '); });
    next.notes.clear();
    drive(next, tell, [&](Console& console) {
      config::prepare_update(next, config_);
      console.announce(next);
      console.release_announcements();
      if (console.wants_stop()) return;
      simulation_->set_model(next.description);
      std::tie(source_, config_) = std::tie(source, next);
    });
  }

  void set_state(const Array& array, const nb::callable& tell) {
    drive(config_, tell,
          [&](Console& /*console*/) { simulation_->set_state(std::make_shared<Array>(array)); });
  }

  /// Brings the series up to the present state.
  void measure(const nb::callable& tell) {
    drive(config_, tell, [&](Console& /*console*/) { simulation_->advance(simulation_->time()); });
  }

  nb::tuple take_series() {
    return to_python(std::exchange(series, {}), simulation_->setup().series.quantities());
  }
  nb::tuple take_frames() {
    return to_python(simulation_->frame(), frame_quantities(simulation_->description()));
  }

  [[nodiscard]] Cells cells() const {
    const Setup& setup = simulation_->setup();
    const double unit = simulation_->state().unit();
    const bool is_on_gpu = setup.choice.kind != PropagatorKind::cpu;
    return {setup.hardware, simulation_->copy_of_state(floats_hold(unit) ? 1 : unit),
            is_on_gpu ? std::optional(setup.description.compute.device) : std::nullopt};
  }

  [[nodiscard]] nb::dict coordinates() const { return coordinates_of(grid()); }
  [[nodiscard]] nb::dict attributes() const { return attributes_of(config_, *simulation_); }

  [[nodiscard]] double time() const { return simulation_->time(); }

 private:
  [[nodiscard]] const Grid& grid() const { return simulation_->description().grid; }

  void drive(const config::Config& config, const nb::callable& tell,
             const std::function<void(Console&)>& work) {
    without_gil(tell, [&](Console& console) {
      simulation_->observers = {&console, this};
      config::locating_errors(config, [&] { work(console); });
    });
  }

  /// What the config leaves out is chosen once, and stays through any update.
  void choose(Console& console) {
    ConsoleRunner runner(console);
    const Description chosen = settled(config_.description, runner);
    for (const Axis axis : chosen.grid.axes())
      source_.overrides.push_back(converge::override_of(axis, chosen.grid[axis]));
    if (chosen.accuracy.left_out.step)
      source_.overrides.push_back(fmt::format("time.step={}", chosen.timeline.row_step()));
    source_.overrides.insert(source_.overrides.end(),
                             {fmt::format("time.substeps={}", chosen.timeline.substeps),
                              fmt::format("time.order={}", chosen.order)});
    config::write_out_choices(config_, chosen);
  }

  config::Source source_;
  config::Config config_;
  std::unique_ptr<Simulation> simulation_;
};

nb::tuple check_config(const config::Source& source, const nb::callable& tell, int processes) {
  Cost cost;
  without_gil(tell, [&](Console& console) { cost = check(source, console, processes); });
  const std::optional<Choice>& choice = cost.choice;
  return nb::make_tuple(cost.summary, cost.timeline.steps, cost.timeline.step_size,
                        choice ? std::optional(name_of(choice->kind)) : std::nullopt,
                        choice ? choice->need.gpu_bytes : 0, choice ? choice->need.host_bytes : 0,
                        cost.disk_bytes);
}

nb::tuple converge_config(const config::Source& source, const nb::callable& tell) {
  converge::Study study;
  without_gil(tell, [&](Console& console) {
    study = converge::study(source, "", OldResults::refuse, console);
  });
  Records errors{{}, std::vector<std::vector<double>>(study.quantities.size())};
  std::vector<bool> are_bounds;
  for (const converge::Estimate& estimate : study.estimates) {
    for (std::size_t i = 0; i < errors.values.size(); ++i)
      errors.values[i].push_back(estimate.errors[i]);
    are_bounds.push_back(estimate.variation.is_bound);
  }
  return nb::make_tuple(table_of(study), to_python(errors, study.quantities), are_bounds);
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  const auto raise = [](const char* name, const std::exception& error) {
    PyErr_Format(nb::module_::import_("wigner_sim._errors").attr(name).ptr(), "%s", error.what());
  };
  try {
    std::rethrow_exception(exception);
  } catch (const InputError& error) {
    raise("InputError", error);
  } catch (const RunError& error) {
    raise("RunError", error);
  }
}

}  // namespace
}  // namespace wigner

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param): the macro's own
  using namespace wigner;
  nb::register_exception_translator(translate);
  nb::set_leak_warnings(false);
  nb::class_<config::Source>(module, "Source")
      .def(nb::init<std::filesystem::path, std::string, std::vector<std::string>>());
  nb::class_<Array>(module, "Array")
      .def(nb::init<Array::Values, std::vector<std::pair<double, double>>>());
  nb::class_<Cells>(module, "Cells").def("values", &Cells::values).def("shared", &Cells::shared);
  nb::class_<Solver>(module, "Solver")
      .def(nb::init<config::Source, Arrays, nb::callable>())
      .def(nb::init<const Solver&>())
      .def("advance", &Solver::advance, nb::arg().none(), nb::arg())
      .def("update", &Solver::update)
      .def("set_state", &Solver::set_state)
      .def("measure", &Solver::measure)
      .def("take_series", &Solver::take_series)
      .def("take_frames", &Solver::take_frames)
      .def("cells", &Solver::cells)
      .def("coordinates", &Solver::coordinates)
      .def("attributes", &Solver::attributes)
      .def("time", &Solver::time);
  module.def("read_config", &config::read_text_file)
      .def("solve", solve)
      .def("check", check_config)
      .def("converge", converge_config)
      .def("close_gpus", &Hardware::close_gpus)
      .def("end_threads", end_threads);
}
