#pragma once

#include <functional>
#include <string>
#include <vector>

#include "observables/series.hpp"

namespace wigner {

/// Looks at the series as they come, and warns once of each thing that makes them doubtful.
class SeriesWatch {
 public:
  SeriesWatch(const Description& description, const Series& series);

  std::vector<std::string> inspect(const Records& records);

 private:
  struct Rule {
    std::size_t quantity;
    std::function<bool(double value)> is_broken;
    std::function<std::string(double time)> warning;
    bool explains_the_rest = false;  ///< Once it is broken, the rules after it say nothing new.
  };

  std::vector<Rule> rules_;  ///< Those that have held so far.
};

}  // namespace wigner
