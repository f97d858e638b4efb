// [[events]], and the series of two times.

#include <fmt/format.h>

#include "input/config.hpp"

namespace wigner::config {
namespace {

constexpr std::size_t most_correlations = 16;

ComplexExpression read_operator(const std::string& key, bool may_be_complex, Scope& scope) {
  const ComplexExpression f = may_be_complex
                                  ? scope.complex_expression(key, all_config_variables)
                                  : ComplexExpression{scope.expression(key, all_config_variables)};
  if (!mixes_positions_and_momenta(f)) return f;
  throw KeyError(key,
                 "this must be a function of the positions alone, or of the momenta alone, as "
                 "only those are a factor on the state; take the parts one by one");
}

Event read_event(const std::string& table, Document& document, Scope& scope) {
  const auto has = [&](const char* name) { return document.has(table + name); };
  if (has(".kick") == has(".filter"))
    throw KeyError(table, "an event has either a kick or a filter; for both, write two events");
  Event event{
      .key = table, .function = {}, .is_a_filter = has(".filter"), .times = {}, .every = {}};
  event.function = read_operator(event.key_of_function(), event.is_a_filter, scope);

  if (has(".times") ? has(".time") || has(".every") : !has(".time") && !has(".every"))
    throw KeyError(table,
                   "say when it acts by one of time, times and every, or by time with every");
  if (has(".every")) event.every = scope.real(table + ".every");
  if (has(".times")) {
    event.times = scope.reals(table + ".times");
  } else {
    event.times = {has(".time") ? scope.real(table + ".time")
                                : scope.real("time.start") + scope.real(table + ".every")};
  }
  std::ranges::sort(event.times);
  if (const auto twice = std::ranges::adjacent_find(event.times); twice != event.times.end())
    throw KeyError(table + ".times", fmt::format("{} stands twice; give each time once", *twice));
  return event;
}

}  // namespace

std::vector<Event> read_events(Document& document, Scope& scope) {
  std::vector<Event> events;
  for (const std::string& table : document.tables_in("events"))
    events.push_back(read_event(table, document, scope));
  return events;
}

std::vector<Correlation> read_correlations(Document& document, Scope& scope) {
  const std::string parent = "observables.correlations";
  std::vector<Correlation> correlations;
  for (const std::string& table : document.tables_in(parent)) {
    if (correlations.size() == most_correlations)
      throw KeyError(table,
                     fmt::format("this is past the limit of {} correlations", most_correlations));
    correlations.push_back({table, table.substr(parent.size() + 1),
                            scope.complex_expression(table + ".later", all_config_variables),
                            read_operator(table + ".earlier", true, scope)});
  }
  return correlations;
}

}  // namespace wigner::config
