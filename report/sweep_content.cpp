#include "report/page.hpp"
#include "report/readers.hpp"
#include "report/thinning.hpp"

namespace wigner::report {
namespace {

constexpr std::size_t most_quantities = 240;
constexpr Index most_times = 501;
constexpr Index fewest_times = 21;  ///< With room for fewer, only the final values are shown.
constexpr Index most_values_of_a_key = 5000;
constexpr Index most_labels = 20'000;  ///< Of all keys together.
constexpr std::size_t longest_label = 40;

/// Custom averages come first, as they are what the sweep is for, and the monitors last.
int rank_of(const std::string& name, const Description& description) {
  if (std::ranges::count(description.observables.custom, name, &CustomObservable::name) > 0)
    return 0;
  if (name == "energy" || name == "negativity" || name.starts_with("purity")) return 1;
  return is_monitored(name) ? 3 : 2;
}

std::vector<SweptQuantity> quantities_of(const SweepLayout& layout, const Description& first_run) {
  std::multimap<int, SweptQuantity> by_rank;
  for (std::size_t group = 0; group < layout.groups.size(); ++group) {
    for (const auto& [name, long_name, axes] : layout.groups[group].quantities) {
      if (name == "purity_x" && !first_run.grid.has(Axis::y)) continue;  // That is the purity.
      by_rank.insert(
          {rank_of(name, first_run),
           {name, long_name.substr(0, 5 * longest_label), group, {}, axis_for(name, first_run)}});
    }
  }
  std::vector<SweptQuantity> quantities;
  quantities.reserve(by_rank.size());
  for (const auto& [rank, quantity] : by_rank) quantities.push_back(quantity);
  return quantities;
}

class SweepReader {
 public:
  SweepReader(const Hdf5Reader& file, const SweepLayout& layout, const Description& first_run)
      : file_(file), layout_(layout), shape_(file.shape("status")) {
    content_.quantities = quantities_of(layout, first_run);
    if (content_.quantities.size() > most_quantities) {
      content_.quantities.resize(most_quantities);
      content_.note = fmt::format("This shows the first {} observables. ", most_quantities);
    }
    for (const Index length : shape_) stored_runs_ *= length;
  }

  SweepContent read() {
    const Index room = static_cast<Index>(sweep_budget_bytes / packed_double_bytes) /
                       (std::ssize(content_.quantities) + 2);
    choose_runs(room);
    add_axes();
    choose_times(std::min(most_times, room / std::ssize(runs_)));
    for (SweptQuantity& quantity : content_.quantities) {
      quantity.values = rows_[quantity.clock].empty() ? for_each_run("final_" + quantity.name)
                                                      : over_time(quantity);
    }
    content_.runs = for_each_run("run");
    content_.warning_counts = for_each_run("warning_count");
    return content_;
  }

 private:
  /// Halves the longest dimension until the runs fit.
  void choose_runs(Index most_runs) {
    const Index most_values =
        std::min(most_values_of_a_key, most_labels / std::ssize(layout_.coordinates) + 2);
    for (const Index length : shape_) kept_.push_back(evenly_spaced(length, most_values));
    const auto count = [&] {
      Index product = 1;
      for (const std::vector<Index>& indices : kept_) product *= std::ssize(indices);
      return product;
    };
    while (count() > most_runs) {
      const auto longest = std::ranges::max_element(kept_, {}, &std::vector<Index>::size);
      const Index most = (std::ssize(*longest) + 1) / 2;
      *longest =
          most < 2 ? std::vector<Index>{0} : evenly_spaced(shape_[longest - kept_.begin()], most);
    }

    runs_ = {0};
    for (std::size_t dimension = 0; dimension < shape_.size(); ++dimension) {
      std::vector<Index> longer;
      for (const Index run : runs_) {
        for (const Index index : kept_[dimension])
          longer.push_back(run * shape_[dimension] + index);
      }
      runs_ = longer;
      content_.shape.push_back(kept_[dimension].size());
    }
    if (std::ssize(runs_) < stored_runs_) {
      content_.note += fmt::format("This shows {} of the {} runs. ", runs_.size(), stored_runs_);
    }
  }

  void add_axes() {
    for (const Coordinate& coordinate : layout_.coordinates) {
      SweptAxis axis{coordinate.name, layout_.is_zip ? 0 : content_.axes.size(), {}, {}};
      for (const Index index : kept_.at(axis.dimension)) {
        if (coordinate.element != Hdf5File::Element::text) {
          axis.numbers.push_back(coordinate.numbers.at(index));
          continue;
        }
        // Of a long path, the end says most.
        const std::string& text = coordinate.texts.at(index);
        axis.texts.push_back(
            text.size() <= longest_label ? text : "…" + text.substr(text.size() - longest_label));
      }
      content_.axes.push_back(axis);
    }
  }

  void choose_times(Index most) {
    for (const Timeseries& group : layout_.groups) {
      const Index stored = file_.has(group.time_name) ? file_.shape(group.time_name).at(0) : 0;
      const bool fits = most >= std::min(std::max<Index>(stored, 2), fewest_times);
      const std::vector<Index>& rows =
          rows_.emplace_back(fits ? evenly_spaced(stored, most) : std::vector<Index>{});
      content_.clocks.push_back(read_rows(file_, group.time_name, {}, rows));
      if (rows.empty() || std::ssize(rows) == stored) continue;
      content_.note += fmt::format("This shows {} of the {} values of {}. ", rows.size(), stored,
                                   group.time_name);
    }
  }

  [[nodiscard]] std::vector<double> for_each_run(const std::string& variable) const {
    std::vector<double> all(stored_runs_);
    file_.read(variable, {0}, all);
    std::vector<double> values;
    values.reserve(runs_.size());
    for (const Index run : runs_) values.push_back(all[run]);
    return values;
  }

  [[nodiscard]] std::vector<double> over_time(const SweptQuantity& quantity) const {
    std::vector<double> values;
    for (Index run : runs_) {
      std::vector<Index> start(shape_.size());
      for (std::size_t i = shape_.size(); i-- > 0; run /= shape_[i]) start[i] = run % shape_[i];
      const std::vector<double> row = read_rows(file_, quantity.name, start, rows_[quantity.clock]);
      values.insert(values.end(), row.begin(), row.end());
    }
    return values;
  }

  const Hdf5Reader& file_;
  const SweepLayout& layout_;
  std::vector<Index> shape_;
  Index stored_runs_ = 1;
  std::vector<std::vector<Index>> kept_;  ///< The indices that are shown, for each dimension.
  std::vector<Index> runs_;               ///< The numbers of the runs that those make.
  std::vector<std::vector<Index>> rows_;  ///< For each clock.
  SweepContent content_;
};

}  // namespace

SweepContent read_sweep(const Hdf5Reader& file, const SweepLayout& layout,
                        const Description& first_run) {
  return SweepReader(file, layout, first_run).read();
}

}  // namespace wigner::report
