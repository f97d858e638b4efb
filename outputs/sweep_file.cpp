#include "outputs/sweep_file.hpp"

#include <numeric>

namespace wigner {
namespace {

using Dataset = Hdf5File::Dataset;
using enum Hdf5File::Element;

constexpr const char* run_name = "run";
constexpr const char* status_name = "status";
constexpr const char* warning_count_name = "warning_count";

}  // namespace

std::vector<std::string> SweepLayout::names() const {
  std::vector<std::string> all{run_name, status_name, warning_count_name};
  for (const Timeseries& group : groups) {
    all.push_back(group.time_name);
    for (const Quantity& quantity : group.quantities) {
      all.insert(all.end(), {quantity.name, final_name_of(quantity)});
    }
  }
  for (const Quantity& error : errors) all.push_back(error.name);
  return all;
}

SweepFile::SweepFile(std::filesystem::path path, const Provenance& provenance, SweepLayout layout)
    : layout_(std::move(layout)), file_(std::move(path)) {
  provenance.write_to(file_);
  for (const Coordinate& coordinate : layout_.coordinates) {
    if (layout_.is_zip && !shape_.empty()) break;
    shape_.push_back(std::ssize(coordinate.texts));
    runs_ *= shape_.back();
  }
  add_coordinates();
  for (const Timeseries& group : layout_.groups) add_group(group);
  errors_.assign(layout_.errors.size(), std::vector<double>(runs_, NAN));
}

void SweepFile::add_coordinates() {
  const std::string of_runs = "number of the run, and of its folder";
  if (layout_.is_zip) dimensions_.push_back(file_.add_dimension(run_name, of_runs, runs_, integer));
  for (const Coordinate& coordinate : layout_.coordinates) {
    const auto& [name, key, element, numbers, texts] = coordinate;
    const Dataset dataset =
        layout_.is_zip
            ? file_.add_variable(name, key, dimensions_, element)
            : dimensions_.emplace_back(file_.add_dimension(name, key, std::ssize(texts), element));
    if (element == text) {
      file_.write(dataset, texts);
    } else {
      file_.write(dataset, {0}, numbers);
    }
  }
  std::vector<double> numbers(runs_);
  std::iota(numbers.begin(), numbers.end(), 0);
  file_.write(layout_.is_zip ? dimensions_.front() : add_variable(run_name, of_runs, integer), {0},
              numbers);
}

void SweepFile::add_group(const Timeseries& group) {
  Dataset time{};
  if (!group.times.empty()) {
    time = file_.add_dimension(group.time_name, "time", std::ssize(group.times));
    file_.set_label(time, "axis", "T");
    file_.write(time, {0}, group.times);
  }
  std::vector<Variable>& variables = variables_.emplace_back();
  for (const Quantity& quantity : group.quantities) {
    Variable& variable = variables.emplace_back();
    if (!group.times.empty())
      variable.over_time = add_variable(quantity.name, quantity.long_name, float64, {&time, 1});
    variable.at_the_end =
        add_variable(final_name_of(quantity), quantity.long_name + ", at the end", float64);
    variable.final_values.resize(runs_, NAN);
  }
}

Dataset SweepFile::add_variable(const std::string& name, const std::string& long_name,
                                Hdf5File::Element element,
                                std::span<const Dataset> further_dimensions) {
  std::vector<Dataset> dimensions = dimensions_;
  dimensions.insert(dimensions.end(), further_dimensions.begin(), further_dimensions.end());
  const Dataset variable = file_.add_variable(name, long_name, dimensions, element);
  if (layout_.is_zip) {
    // The CF convention for coordinates that are no dimensions.
    std::string names;
    for (const Coordinate& coordinate : layout_.coordinates) {
      names += (names.empty() ? "" : " ") + coordinate.name;
    }
    file_.set_label(variable, "coordinates", names);
  }
  return variable;
}

void SweepFile::write(Index run, std::size_t group, std::size_t quantity,
                      std::span<const double> values) {
  Variable& variable = variables_[group][quantity];
  variable.final_values[run] = values.empty() ? NAN : values.back();
  const std::size_t times = layout_.groups[group].times.size();
  if (times == 0) return;

  std::vector<Index> start(shape_.size() + 1);
  for (std::size_t i = shape_.size(); i-- > 0; run /= shape_[i]) start[i] = run % shape_[i];
  const std::vector<double> missing(values.empty() ? times : 0, NAN);
  file_.write(variable.over_time, start, values.empty() ? missing : values);
}

void SweepFile::publish(std::span<const double> statuses, std::span<const double> warning_counts,
                        const std::string& warnings) {
  for (const std::vector<Variable>& group : variables_) {
    for (const Variable& variable : group)
      file_.write(variable.at_the_end, {0}, variable.final_values);
  }
  for (std::size_t i = 0; i < errors_.size(); ++i)
    file_.write(add_variable(layout_.errors[i].name, layout_.errors[i].long_name, float64), {0},
                errors_[i]);
  file_.write(add_variable(status_name, "exit status of the run, or -1 if it has none", integer),
              {0}, statuses);
  file_.write(add_variable(warning_count_name, "number of warnings of the run", integer), {0},
              warning_counts);
  file_.set_text("warnings", warnings);
  file_.publish();
}

}  // namespace wigner
