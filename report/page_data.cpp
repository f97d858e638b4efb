#include <nlohmann/json.hpp>

#include "report/page.hpp"

namespace wigner::report {
namespace {

using Json = nlohmann::json;

/// The scripts find every such object, and put its array in its place.
Json packed(const std::vector<double>& values) { return {{"packed", pack_doubles(values)}}; }

Json labelled(const ChartAxis& axis, const std::string& label) {
  return {{"label", label},
          {"leastSpan", axis.least_span},
          {"includesZero", axis.includes_zero},
          {"isLogarithmic", axis.floor > 0},
          {"floor", axis.floor}};
}

}  // namespace

// The library finds these by their name.

void to_json(Json& json, const Curve& curve) {
  json = {{"label", curve.label},
          {"x", packed(curve.times)},
          {"y", packed(curve.values)},
          {"isDashed", curve.is_dashed}};
}

void to_json(Json& json, const Chart& chart) {
  json = {{"title", chart.title},
          {"caption", chart.caption},
          {"curves", chart.curves},
          {"across", chart.across},
          {"yAxis", labelled(chart.axis, chart.label)}};
}

void to_json(Json& json, const Trajectory& trajectory) {
  const auto& [across, up] = trajectory.curves;
  json = {{"times", packed(across.times)},
          {"x", packed(across.values)},
          {"y", packed(up.values)},
          {"xAxis", labelled(trajectory.axes[0], across.label)},
          {"yAxis", labelled(trajectory.axes[1], up.label)}};
}

void to_json(Json& json, const Section& section) {
  json = {{"title", section.title},
          {"text", section.text},
          {"trajectories", section.trajectories},
          {"charts", section.charts}};
}

void to_json(Json& json, const FrameAxis& axis) {
  json = {{"label", axis.label},
          {"first", axis.first},
          {"spacing", axis.spacing},
          {"points", axis.points},
          {"occupied", axis.occupied}};
}

void to_json(Json& json, const Frame& frame) {
  json = {{"time", frame.time}, {"peaks", frame.peaks}, {"levels", frame.levels}};
}

void to_json(Json& json, const Animation& animation) {
  json = {{"frames", animation.frames}, {"note", animation.note}, {"topLevel", top_level}};
  for (const auto& [name, axes, can_be_negative] : animation.planes) {
    json["planes"].push_back({{"name", name},
                              {"across", animation.axes[axes[0]]},
                              {"up", animation.axes[axes[1]]},
                              {"canBeNegative", can_be_negative}});
  }
}

void to_json(Json& json, const RunContent& run) {
  json = {{"run", {{"animation", run.animation}, {"sections", run.sections}}}};
}

void to_json(Json& json, const SweptAxis& axis) {
  json = {{"name", axis.name},
          {"dimension", axis.dimension},
          {"numbers", packed(axis.numbers)},
          {"texts", axis.texts}};
}

void to_json(Json& json, const SweptQuantity& quantity) {
  json = {{"name", quantity.name},
          {"longName", quantity.long_name},
          {"clock", quantity.clock},
          {"values", packed(quantity.values)},
          {"yAxis", labelled(quantity.axis, "")}};
}

void to_json(Json& json, const SweepContent& sweep) {
  json["sweep"] = {{"shape", sweep.shape},       {"axes", sweep.axes},
                   {"clocks", sweep.clocks},     {"quantities", sweep.quantities},
                   {"runs", packed(sweep.runs)}, {"warningCounts", packed(sweep.warning_counts)},
                   {"note", sweep.note}};
}

std::string page_data(const Page& page) {
  const Json json = std::visit([](const auto& content) { return Json(content); }, page.content);
  std::string safe;
  for (const char byte : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (byte == '<') {
      safe += "\\u003c";
    } else {
      safe += byte;
    }
  }
  return safe;
}

}  // namespace wigner::report
