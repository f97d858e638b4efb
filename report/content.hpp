#pragma once

// What a report shows. In a label, _{...} is a subscript.

#include <string>
#include <variant>
#include <vector>

#include "core/axis.hpp"

namespace wigner::report {

// A page stays under 10 MB: it has these, or the sweep's share alone, beside its text and scripts.
inline constexpr double frame_budget_bytes = 6.8e6;
inline constexpr double curve_budget_bytes = 1.6e6;
inline constexpr double sweep_budget_bytes = 6.8e6;

struct Curve {
  std::string label;
  std::vector<double> times;
  std::vector<double> values;
  bool is_dashed = false;
};

/// How a series is scaled.
struct ChartAxis {
  double least_span = 0;
  bool includes_zero = false;
  double floor = 0;  ///< If positive, the axis is logarithmic, and goes no lower.
};

struct Chart {
  std::string title;
  std::string label;  ///< Of the vertical axis.
  std::string caption;
  std::vector<Curve> curves;
  ChartAxis axis{};
  std::string across = "t";  ///< The label of the horizontal axis.
};

/// One series against another, at the same times.
struct Trajectory {
  std::array<Curve, 2> curves;
  std::array<ChartAxis, 2> axes;
};

struct Section {
  std::string title;
  std::string text;
  std::vector<Trajectory> trajectories;
  std::vector<Chart> charts;
};

struct FrameAxis {
  std::string label;
  double first = 0;  ///< The coordinate of the first point.
  double spacing = 1;
  int points = 0;

  /// The first and the last point on which the state ever shows.
  std::array<int, 2> occupied{};
};

struct Plane {
  std::string name;
  std::array<Axis, 2> axes;
  bool can_be_negative = false;
};

struct Frame {
  double time = 0;
  std::vector<double> peaks;  ///< The largest size in each plane.
  std::string levels;         ///< All planes, as `pack_levels` writes them.
};

struct Animation {
  PerAxis<FrameAxis> axes;
  std::vector<Plane> planes;
  std::vector<Frame> frames;
  std::string note;  ///< What has been thinned.
};

struct RunContent {
  Animation animation;
  std::vector<Section> sections;
};

struct SweptAxis {
  std::string name;
  std::size_t dimension = 0;
  std::vector<double> numbers;  ///< Empty if its values are texts.
  std::vector<std::string> texts;
};

struct SweptQuantity {
  std::string name;
  std::string long_name;
  std::size_t clock = 0;
  std::vector<double> values;  ///< (run, time)
  ChartAxis axis;
};

struct SweepContent {
  std::vector<std::size_t> shape;  ///< Of the runs that are shown.
  std::vector<SweptAxis> axes;
  std::vector<std::vector<double>> clocks;  ///< Lists of times. An empty one stands for the end.
  std::vector<SweptQuantity> quantities;
  std::vector<double> runs;  ///< Their numbers.
  std::vector<double> warning_counts;
  std::string note;
};

struct Page {
  std::string title;
  std::vector<std::string> facts;
  std::vector<std::string> warnings;
  std::string config;
  std::variant<RunContent, SweepContent> content;
};

}  // namespace wigner::report
