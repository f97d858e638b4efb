#pragma once

#include "input/sweep.hpp"
#include "outputs/result_file.hpp"

namespace wigner {

/// The values of a swept key.
struct Coordinate {
  std::string name;
  std::string key;
  Hdf5File::Element element = Hdf5File::Element::float64;
  std::vector<double> numbers;  ///< Unless the element is text.
  std::vector<std::string> texts;
};

/// Quantities that every run has over the same kind of time.
struct Timeseries {
  std::string time_name;
  std::vector<Quantity> quantities;
  std::vector<double> times;  ///< Empty unless the runs share them.
};

inline std::string final_name_of(const Quantity& quantity) { return "final_" + quantity.name; }

struct SweepLayout {
  bool is_zip = false;
  std::vector<Coordinate> coordinates;
  std::vector<Timeseries> groups;
  std::vector<Quantity> errors;  ///< One number for each run. None without a tolerance.

  /// Of all that the file may hold beside the coordinates.
  [[nodiscard]] std::vector<std::string> names() const;
};

/// sweep.h5. It holds only the final values in memory.
class SweepFile {
 public:
  SweepFile(std::filesystem::path path, const Provenance& provenance, SweepLayout layout);

  /// The values at all times, or only the last if the runs do not share them. Empty for NaN.
  void write(Index run, std::size_t group, std::size_t quantity, std::span<const double> values);

  void write_error(Index run, std::size_t error, double value) { errors_[error][run] = value; }

  /// With a status and a count for each run.
  void publish(std::span<const double> statuses, std::span<const double> warning_counts,
               const std::string& warnings);

 private:
  struct Variable {
    Hdf5File::Dataset over_time{};
    Hdf5File::Dataset at_the_end{};
    std::vector<double> final_values;
  };

  void add_coordinates();
  void add_group(const Timeseries& group);
  Hdf5File::Dataset add_variable(const std::string& name, const std::string& long_name,
                                 Hdf5File::Element element,
                                 std::span<const Hdf5File::Dataset> further_dimensions = {});

  SweepLayout layout_;
  Hdf5File file_;
  std::vector<Index> shape_;
  Index runs_ = 1;
  std::vector<Hdf5File::Dataset> dimensions_;
  std::vector<std::vector<Variable>> variables_;  ///< (group, quantity)
  std::vector<std::vector<double>> errors_;       ///< (error, run)
};

inline constexpr std::size_t series_group = 0;  ///< The other has the scalars of the frames.

/// The names and coordinates of sweep.h5, without any times.
/// Throws an InputError if two things would have one name.
SweepLayout layout_of(const config::Sweep& sweep);

}  // namespace wigner
