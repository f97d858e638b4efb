#include "report/report.hpp"

#include "outputs/results_directory.hpp"
#include "outputs/sweep_directory.hpp"
#include "report/page.hpp"
#include "report/readers.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;
using report::Page;

auto reading(const std::string& what, auto work) {
  return explaining_read_errors("cannot read " + what, "", work);
}

/// All but the content, from the attributes.
Page outline_from(const Hdf5Reader& file) {
  const std::optional<std::string> config = file.text("config");
  if (!config) throw ReadError("it is no file of wigner_sim");
  const auto text = [&](const char* name) { return file.text(name).value_or(""); };
  Page page{.title = "",
            .facts = {"wigner_sim " + text("program_version")},
            .warnings = lines_of(text("warnings")),
            .config = *config,
            .content = {}};
  if (const std::string propagator = text("propagator"); !propagator.empty()) {
    page.facts.insert(page.facts.begin(), fmt::format("{} in {} precision, on {}", propagator,
                                                      text("precision"), text("device")));
  }
  return page;
}

std::string kind_of_system(const Description& description) {
  return fmt::format(
      "{}, {}", description.hamiltonian.dynamics == Dynamics::quantum ? "quantum" : "classical",
      description.environment.is_reversible() && !description.has_a_filter() ? "closed" : "open");
}

Page page_of_run(const RunDirectory& directory) {
  const auto open = [](const fs::path& path) {
    return reading(path.string(), [&] { return std::make_unique<Hdf5Reader>(path); });
  };
  const std::unique_ptr<Hdf5Reader> series = open(directory.observables());
  const std::unique_ptr<Hdf5Reader> frames = open(directory.projections());
  return reading("the results in " + directory.path().string(), [&] {
    Page page = outline_from(*series);
    const Description run =
        config::parse_stored_config(page.config, directory.observables()).description;
    page.content = report::RunContent{report::read_animation(*frames, run),
                                      report::read_sections(*series, *frames, run)};

    const double reached = series->records({}, series->rows() - 1, 1).times.front();
    page.facts.insert(page.facts.begin(),
                      {kind_of_system(run), format_points(run.grid) + " points",
                       fmt::format("t = {:.6g} to {:.6g}", run.timeline.start, reached)});
    if (const std::string status = series->text("status").value_or(""); status != "finished") {
      const std::optional<std::string> error = series->text("error");
      page.warnings.insert(
          page.warnings.begin(),
          fmt::format("the run has the status \"{}\": it has reached t = {:.6g} of {:.6g}{}",
                      status, reached, run.timeline.end, error ? "; " + *error : ""));
    }
    return page;
  });
}

/// A line for each run that has failed, after one for all that have no results.
std::vector<std::string> runs_without_results(const Hdf5Reader& file, const config::Sweep& sweep,
                                              const SweepDirectory& directory) {
  std::vector<double> statuses(sweep.count());
  file.read("status", {0}, statuses);
  const Index missing = sweep.count() - std::ranges::count(statuses, 0);
  if (missing == 0) return {};
  std::vector<std::string> lines{
      fmt::format("there are no results, or none within the tolerance, for {} of the {}", missing,
                  format_count(sweep.count(), "run"))};
  for (Index run = 0; run < sweep.count(); ++run) {
    const std::optional<Failure> failure = directory.failure(run);
    const auto status = static_cast<int>(statuses[run]);
    if (!is_a_failure(status)) continue;
    lines.push_back(fmt::format("{} failed with exit status {}{}", sweep.label(run), status,
                                failure ? ": " + failure->message : ""));
  }
  return lines;
}

Page page_of_sweep(const SweepDirectory& directory) {
  return reading(directory.results().string(), [&] {
    const Hdf5Reader file(directory.results());
    Page page = outline_from(file);
    const config::Sweep sweep(config::Source::stored(directory.results(), page.config));
    page.content = report::read_sweep(file, layout_of(sweep), sweep.config_of(0).description);
    page.facts.insert(page.facts.begin(), sweep.summary());
    if (file.has("error_energy")) {
      double largest = 0;
      for (const double error : file.read_all("error_energy")) largest = std::max(largest, error);
      page.facts.push_back(fmt::format("energies within {:.1e}", largest));
    }
    const std::vector<std::string> gaps = runs_without_results(file, sweep, directory);
    page.warnings.insert(page.warnings.begin(), gaps.begin(), gaps.end());
    return page;
  });
}

Page page_of(const fs::path& directory) {
  std::error_code unreadable;
  const SweepDirectory sweep(directory);
  if (fs::exists(sweep.results(), unreadable)) return page_of_sweep(sweep);
  const RunDirectory run(directory);
  if (fs::exists(run.observables(), unreadable)) return page_of_run(run);
  if (!fs::is_directory(directory, unreadable)) {
    throw InputError(directory.string() + " is no directory; name that of a run or a sweep");
  }
  if (sweep.is_frozen()) {
    throw InputError(
        fmt::format("{} has no sweep.h5 yet; wigner_sim sweep {} --collect writes both",
                    directory.string(), sweep.config().string()));
  }
  throw InputError(fmt::format(
      "{} holds neither observables.h5 nor sweep.h5; name the directory of a run or a sweep",
      directory.string()));
}

}  // namespace

fs::path write_report(const fs::path& directory) {
  Page page = page_of(directory);
  page.title = fs::canonical(directory).filename().string();
  const fs::path path = directory / report_name;
  if (holds_foreign_report(directory)) {
    throw InputError(path.string() + " is a file of your own; move it, and try again");
  }
  publish_file(path, report::to_html(page));
  return path;
}

}  // namespace wigner
