#include "app/sweep/records.hpp"
#include "support/text.hpp"

namespace wigner::sweep {

std::string count_endings(const std::vector<Record>& records) {
  std::string text =
      fmt::format("{} finished", std::ranges::count_if(records, &Record::is_finished));
  const auto add = [&](Index count, std::string_view ending) {
    if (count > 0) text += fmt::format(", {} {}", count, ending);
  };
  add(std::ranges::count_if(records, &Record::has_failed), "failed");
  add(std::ranges::count_if(records, &Record::is_stopped), "stopped");
  add(std::ranges::count(records, not_run, &Record::status), "under way or waiting");
  return text;
}

std::string list_runs(const config::Sweep& sweep, const std::vector<Record>& records) {
  std::map<std::string, Index> runs_on;
  std::string warnings;
  std::string failures;
  for (const Record& record : records) {
    const auto line = [&](std::string_view label, const std::string& text) {
      return labelled_line(label, sweep.label(record.run) + ": " + text.substr(0, text.find('\n')));
    };
    if (const Provenance& made = record.provenance; !made.propagator.empty()) {
      ++runs_on[fmt::format("{} ({})", made.propagator, made.device)];
    }
    for (const std::string& warning : record.warnings) warnings += line("warning", warning);
    if (record.has_failed()) failures += line("failed", record.error);
  }
  std::string text;
  for (const auto& [hardware, count] : runs_on) {
    text +=
        labelled_line("hardware", fmt::format("{} on {}", format_count(count, "run"), hardware));
  }
  return text + warnings + failures;
}

}  // namespace wigner::sweep
