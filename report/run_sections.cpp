#include "observables/series.hpp"
#include "report/page.hpp"
#include "report/readers.hpp"
#include "report/thinning.hpp"
#include "support/text.hpp"

namespace wigner::report {
namespace {

constexpr std::size_t most_custom_charts = 200;
constexpr std::size_t longest_caption = 200;

Index points_per_curve(const Description& description) {
  constexpr std::size_t built_in_curves = 44;
  const std::size_t curves = built_in_curves + 3 * description.observables.correlations.size() +
                             std::min(description.observables.custom.size(), most_custom_charts);
  return static_cast<Index>(curve_budget_bytes / (2 * packed_double_bytes)) /
         static_cast<Index>(curves);
}

class SectionReader {
 public:
  SectionReader(const Hdf5Reader& series, const Hdf5Reader& frames, const Description& description)
      : series_(series),
        frames_(frames),
        description_(description),
        grid_(description.grid),
        most_points_(points_per_curve(description)) {}

  [[nodiscard]] std::vector<Section> read() const {
    std::vector<Section> sections{of_the_state(), of_the_means(),
                                  check_ehrenfest(series_, description_, most_points_)};
    if (!description_.observables.custom.empty()) sections.push_back(of_custom_averages());
    if (description_.observables.states() > 1) sections.push_back(of_two_times());
    if (description_.mean_field) sections.push_back(of_the_mean_field());
    sections.push_back(of_the_grid());
    return sections;
  }

 private:
  [[nodiscard]] Curve curve(const Hdf5Reader& file, const std::string& name,
                            std::string label) const {
    const Index rows = file.rows();
    Envelope envelope(rows, most_points_);
    for (Index first = 0; first < rows; first += rows_in_a_piece) {
      const auto [times, values] =
          file.records({{name, "", {}}}, first, std::min(rows_in_a_piece, rows - first));
      for (std::size_t i = 0; i < times.size(); ++i) envelope.add(times[i], values[0][i]);
    }
    return envelope.curve(std::move(label));
  }

  [[nodiscard]] Section of_the_state() const {
    Chart purity{"Purity", "Tr ρ²", "", {}, axis_for("purity", description_)};
    if (has_purity(grid_)) purity.curves.push_back(curve(series_, "purity", "whole"));
    for (const DegreeOfFreedom& freedom : grid_.freedoms()) {
      if (!grid_.has(Axis::y) || !has_purity(grid_, freedom)) continue;
      const std::string name = label_of(freedom.position);
      purity.curves.push_back(curve(frames_, "purity_" + name, name + " alone"));
      purity.curves.back().is_dashed = freedom.position == Axis::y;
    }
    Chart energy{"Energy", "⟨H⟩", "", {curve(series_, "energy", "energy")}};
    if (description_.conserves_energy()) energy.caption = "Any change is numerical error.";
    Chart norm{"Norm", "∫W", "", {curve(series_, "norm", "norm")}, axis_for("norm", description_)};
    if (!description_.conserves_norm()) norm.caption = "The rest is absorbed.";
    const Chart negativity{.title = "Negativity",
                           .label = "",
                           .caption = "The negative volume of the full W.",
                           .curves = {curve(frames_, "negativity", "negativity")},
                           .axis = axis_for("negativity", description_)};
    if (purity.curves.empty()) return {"The state", "", {}, {energy, norm, negativity}};
    return {"The state", "", {}, {energy, norm, purity, negativity}};
  }

  [[nodiscard]] Section of_the_means() const {
    const auto series_of = [](Axis axis) { return fmt::format("mean_{}", name_of(axis)); };
    const auto mean_of = [](Axis axis) { return fmt::format("⟨{}⟩", label_of(axis)); };
    const std::vector<Index> rows = evenly_spaced(series_.rows(), most_points_);
    const std::vector<double> times = read_rows(series_, "time", {}, rows);
    const auto trajectory = [&](Axis first, Axis second) -> Trajectory {
      return {
          {Curve{mean_of(first), times, read_rows(series_, series_of(first), {}, rows)},
           Curve{mean_of(second), {}, read_rows(series_, series_of(second), {}, rows)}},
          {axis_for(series_of(first), description_), axis_for(series_of(second), description_)}};
    };

    Section section{.title = "The mean trajectory", .text = "", .trajectories = {}, .charts = {}};
    if (std::ssize(rows) < series_.rows()) {
      section.text = fmt::format("The paths show {} of the {} rows.", rows.size(), series_.rows());
    }
    if (grid_.has(Axis::y) && !grid_.has_a_period())
      section.trajectories.push_back(trajectory(Axis::x, Axis::y));
    Chart positions{"Position", "", "", {}, axis_for("mean_x", description_)};
    for (const auto& [index, q, p] : grid_.freedoms()) {
      if (grid_[q].is_periodic()) {
        section.charts.push_back({"Momentum",
                                  mean_of(p),
                                  "",
                                  {curve(series_, series_of(p), mean_of(p))},
                                  axis_for(series_of(p), description_)});
        continue;
      }
      section.trajectories.push_back(trajectory(q, p));
      positions.curves.push_back(curve(series_, series_of(q), mean_of(q)));
    }
    if (!grid_.has(Axis::y)) positions.label = mean_of(Axis::x);
    if (!positions.curves.empty()) section.charts.push_back(positions);
    return section;
  }

  [[nodiscard]] Section of_custom_averages() const {
    Section section{.title = "Custom averages", .text = "", .trajectories = {}, .charts = {}};
    for (const CustomObservable& custom : description_.observables.custom) {
      if (section.charts.size() == most_custom_charts) {
        section.text = fmt::format("These are the first {}.", most_custom_charts);
        break;
      }
      std::string text = custom.text.substr(0, longest_caption);
      if (text != custom.text) text += "…";
      section.charts.push_back(
          {custom.name,
           "",
           custom.divided_by_norm ? "The mean of " + text : "The integral of W times " + text,
           {curve(series_, custom.name, custom.name)}});
    }
    return section;
  }

  [[nodiscard]] Section of_two_times() const {
    Section section{.title = "Two times", .text = "", .trajectories = {}, .charts = {}};
    if (description_.observables.survival) {
      section.charts.push_back({"Survival",
                                "Tr ρ(0) ρ(t)",
                                "",
                                {curve(series_, "survival", "survival")},
                                axis_for("norm", description_)});
    }
    for (const Correlation& correlation : description_.observables.correlations) {
      const std::string& name = correlation.name;
      section.charts.push_back(
          {name,
           "C(t)",
           "",
           {curve(series_, name + "_real", "real"), curve(series_, name + "_imag", "imaginary")}});
      section.charts.push_back(spectrum_of(name, series_, most_points_));
    }
    return section;
  }

  /// At three times, along each axis through the place where it is strongest.
  [[nodiscard]] Section of_the_mean_field() const {
    Section section{.title = "The mean field", .text = "", .trajectories = {}, .charts = {}};
    section.charts.push_back(
        {"Interaction energy", "", "", {curve(series_, "interaction_energy", "energy")}});
    const Index columns = grid_[Axis::y].points;
    for (const auto& [index, q, p] : grid_.freedoms()) {
      Chart chart{.title = "Field along " + label_of(q),
                  .label = "V",
                  .caption = "",
                  .curves = {},
                  .across = label_of(q)};
      if (grid_.has(Axis::y)) chart.caption = "Each line passes through the strongest field.";
      for (const Index row : evenly_spaced(frames_.rows(), 3)) {
        std::vector<double> field(grid_.cells(position_axes));
        frames_.read("mean_field", {row}, field);
        const Index peak =
            std::ranges::max_element(field, {}, [](double a) { return std::abs(a); }) -
            field.begin();
        const std::vector<double> points = grid_[q].coordinates();
        Envelope line(std::ssize(points), most_points_);
        for (Index i = 0; i < std::ssize(points); ++i)
          line.add(points[i],
                   field[q == Axis::x ? i * columns + peak % columns : peak - peak % columns + i]);
        chart.curves.push_back(
            line.curve(fmt::format("t = {:.4g}", frames_.records({}, row, 1).times.front())));
      }
      section.charts.push_back(chart);
    }
    return section;
  }

  [[nodiscard]] std::string text_on_errors() const {
    std::vector<std::string> errors;
    for (const std::string& name : series_.variables()) {
      const std::optional<double> error =
          name.starts_with(error_prefix) ? series_.scalar(name) : std::nullopt;
      if (error && errors.size() < most_custom_charts)
        errors.push_back(fmt::format("{} {:.1e}", name.substr(error_prefix.size()), *error));
    }
    if (errors.empty()) return "For the size of the error, use wigner_sim converge.";
    return fmt::format("At a tolerance of {}, the largest errors are estimated as: {}.",
                       description_.accuracy.tolerance.value_or(0), format_list(errors, "and"));
  }

  [[nodiscard]] Section of_the_grid() const {
    const auto chart = [&](const char* title, std::string_view prefix, const char* caption) {
      Chart made{title, "", caption, {}};
      for (const Axis axis : grid_.axes()) {
        const std::string name = fmt::format("{}_{}", prefix, name_of(axis));
        made.curves.push_back(curve(frames_, name, label_of(axis)));
        made.axis = axis_for(name, description_);
      }
      return made;
    };
    return {.title = description_.accuracy.tolerance ? "The errors and the grid" : "The grid",
            .text = text_on_errors(),
            .trajectories = {},
            .charts = {chart("Edge weight", "edge_weight", "A wider box lowers it."),
                       chart("Spectral tail", "spectral_tail", "More points lower it.")}};
  }

  const Hdf5Reader& series_;
  const Hdf5Reader& frames_;
  const Description& description_;
  const Grid& grid_;
  Index most_points_;
};

}  // namespace

std::vector<Section> read_sections(const Hdf5Reader& observables, const Hdf5Reader& projections,
                                   const Description& description) {
  return SectionReader(observables, projections, description).read();
}

}  // namespace wigner::report
