#pragma once

// What the first process tells the others to do. States and propagators go by their numbers.

#include "physics/description.hpp"
#include "propagators/slabs/slab_stepper.hpp"

namespace wigner::orders {

using Number = std::int64_t;
using Moment = slabs::SlabStepper::Moment;

/// Opens the hardware, and finds what all processes have.
struct Survey {
  Compute compute;
};

struct MakeState {
  Number state{};
  Compute compute;  ///< With the propagator.
  Grid grid;
};

struct Compile {
  Number state{};
  Number propagator{};
  bool alternates = false;
  Problem problem{{}, {}, FactoredProbes({})};
};

/// A state or a propagator.
struct Drop {
  Number number{};
};

struct Fill {
  Number state{};
  Expression w;
  double factor{};
};

struct FillFromModes {
  Number state{};
  ComplexExpression modes;
};

struct Combine {
  Number state{};
  double weight{};
  Number other{};
  double other_weight{};
};

struct SumProducts {
  Number state{};
  Number other{};
};

struct Project {
  Number state{};
};

struct Transfer {
  Number state{};
  bool writes = false;
  std::size_t first{};
  Bytes buffer;  ///< In the first process.
};

struct TakeStep {
  Number propagator{};
  Moment now;
  double start{};
  double end{};
  Propagator::Kick parts;
};

/// The half kick that opens a step, or else a record.
struct AtAWholeStep {
  Number propagator{};
  Moment now;
  double time{};
  bool opens = false;
};

struct TakeRecords {
  Number propagator{};
};

struct End {};

using Order = std::variant<End, Survey, MakeState, Compile, Drop, Fill, FillFromModes, Combine,
                           SumProducts, Project, Transfer, TakeStep, AtAWholeStep, TakeRecords>;

/// For another process of the same program.
std::string encode(Order order);
Order decode(std::string_view message);

}  // namespace wigner::orders
