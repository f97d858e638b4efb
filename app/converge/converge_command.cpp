#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "app/commands.hpp"
#include "app/config/text_file.hpp"
#include "app/converge/estimates.hpp"
#include "app/preflight.hpp"
#include "app/run.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;
using converge::Estimate;
using converge::Source;
using converge::Variation;

/// The series are compared at no more than about this many times.
constexpr Step most_rows = 100'000;

class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string name = (fs::temp_directory_path() / "wigner_sim.XXXXXX").string();
    if (::mkdtemp(name.data()) == nullptr) {
      throw InputError(fmt::format("cannot create {}: {}; name a directory with --output", name,
                                   std::generic_category().message(errno)));
    }
    path_ = name;
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// A config and its variations, each run in a folder of its own.
class Study {
 public:
  explicit Study(const Options& options)
      : options_(options),
        text_(config::read_text_file(options.config)),
        overrides_(options.overrides),
        description_(parse({}).description),
        unused_(parse({}).unused),
        quantities_(Series(description_).quantities()) {
    Step& every = description_.observables.every;
    every = std::max(every, parts_of(description_.timeline.steps, most_rows));
    overrides_.push_back(fmt::format("observables.every={}", every));
    overrides_.emplace_back("health.action=warn");
    overrides_.emplace_back("output.snapshots=false");
    if (options.output.empty()) {
      overrides_.push_back(
          fmt::format("output.projection_interval={}", description_.timeline.duration()));
      directory_ = temporary_.emplace().path();
    } else {
      directory_ = config::resolve_path(options.output, "");
    }
  }

  std::string carry_out() {
    require_free_folders();
    print_note("running the config as it is");
    const std::pair<Records, Findings> own = run_in("config", {}, Verbosity::all);
    const auto compare = [&](Source source) {
      return required(source,
                      estimate(source, converge::variations_for(source, description_), own.first));
    };
    const Estimate of_step = compare(Source::step);
    const Estimate of_points = compare(Source::points);
    std::optional<Estimate> of_box;
    if (converge::would_ring(of_points, of_step, quantities_)) {
      const Grid finer = parse(of_points.variation.overrides).description.grid;
      of_box = estimate(Source::box, {converge::wider_on_finer_grid(finer)}, of_points.records);
    }
    return converge::report(description_, quantities_, own.first, own.second,
                            {of_step, of_points, of_box ? *of_box : compare(Source::box)});
  }

 private:
  [[nodiscard]] config::Config parse(const std::vector<std::string>& more) const {
    std::vector<std::string> overrides = overrides_;
    overrides.insert(overrides.end(), more.begin(), more.end());
    return config::parse_config(text_, options_.config, overrides);
  }

  void require_free_folders() const {
    if (options_.overwrite) return;
    for (const char* const folder : {"config", "step", "points", "box"}) {
      if (!fs::exists(directory_ / folder)) continue;
      throw InputError(
          fmt::format("{} is already there; replace the results in it with --overwrite, or choose "
                      "another directory with --output",
                      (directory_ / folder).string()));
    }
  }

  std::pair<Records, Findings> run_in(std::string_view folder,
                                      const std::vector<std::string>& overrides,
                                      Verbosity verbosity) {
    config::Config config = parse(overrides);
    config.unused = unused_;
    config.description.output.directory = directory_ / folder;
    config.description.output.checkpoint_minutes = std::nullopt;
    Console console(verbosity);
    const Outcome outcome =
        run(config, options_.old_results(), stop_, hardware_, console).value_or(Outcome{});
    if (outcome.ending == Ending::stopped) throw Interrupted("stopped by " + outcome.stop_reason);
    const Hdf5Reader file(RunDirectory(directory_ / folder).observables());
    return {file.records(quantities_, 0, file.rows()), outcome.progress.findings};
  }

  /// From the first of the variations that can run.
  std::optional<Estimate> estimate(Source source, const std::vector<Variation>& variations,
                                   const Records& records) {
    for (const Variation& variation : variations) {
      print_note("running with " + variation.label);
      try {
        auto [varied, findings] =
            run_in(name_of(source), variation.overrides, Verbosity::progress_only);
        warn_if_still_failing(source, variation, findings);
        return Estimate(source, variation, records, std::move(varied));
      } catch (const InputError& error) {
        print_note(fmt::format("{} cannot run: {}", variation.label, error.what()));
      }
    }
    return std::nullopt;
  }

  static Estimate required(Source source, std::optional<Estimate> estimate) {
    if (estimate) return *std::move(estimate);
    throw RunError(
        fmt::format("the error from the {} cannot be estimated, as nothing to compare with can run",
                    name_of(source)));
  }

  static void warn_if_still_failing(Source source, const Variation& variation,
                                    const Findings& findings) {
    const auto fails = [&](Axis axis) {
      return findings.has_warned_of(source == Source::box ? small_box(axis) : few_points(axis));
    };
    if (source == Source::step || variation.is_bound || std::ranges::none_of(all_axes, fails))
      return;
    Console(Verbosity::all)
        .warning(fmt::format(
            "{} is still not enough, so the error from the {} may be larger than its estimate",
            variation.label, name_of(source)));
  }

  const Options& options_;
  StopRequest stop_;
  Hardware hardware_;
  std::string text_;
  std::vector<std::string> overrides_;
  Description description_;
  std::vector<std::string> unused_;  ///< Without what the study's own overrides make so.
  std::vector<Quantity> quantities_;
  std::optional<TemporaryDirectory> temporary_;
  fs::path directory_;
};

}  // namespace

void converge_command(const Options& options) { std::cout << Study(options).carry_out(); }

}  // namespace wigner
