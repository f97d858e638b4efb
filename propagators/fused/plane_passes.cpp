#include <algorithm>

#include "core/expression/calculus.hpp"
#include "core/expression/separation.hpp"
#include "core/expression/tape.hpp"
#include "propagators/fused/arguments.hpp"
#include "propagators/fused/pass_source.hpp"
#include "propagators/fused/passes.hpp"
#include "propagators/gpu/gpu_state.hpp"

namespace wigner::fused {
namespace {

/// The terms of a phase or a damping that depend on the row alone, those that depend only on the
/// place along it, and the rest. A block tabulates the first two kinds.
SortedTerms terms_by_axis(const Expression& expression, AxisRange spectral) {
  // A tile of rows along y spans several momenta, so no one table would serve it.
  if (spectral == position_axes && expression.variables().meets(variables_of(momentum_axes))) {
    return {{0, 0}, expression};
  }
  return sort_terms(expression, variables_of(spectral.first), variables_of(spectral.last));
}

/// Whether the damping calls any slow function that the phase does not.
bool has_costly_damping(const Multiply& stage) {
  const std::size_t of_phase = Tape({&stage.phase, 1}).entries.size();
  const Tape both(std::array{stage.phase, stage.damping});
  return std::ranges::any_of(std::span(both.entries).subspan(of_phase), [&](const auto& entry) {
    return is_slow(entry.node) && entry.node.variables().meets(variables_of(stage.spectral));
  });
}

/// Stages of the same axes as a kick, before it closes and after it opens.
using OuterStages = std::array<std::optional<Multiply>, 2>;

/// Whether its factor is one for the row times one for the place along it, at any time.
bool can_be_a_side(const Multiply& stage) {
  const auto separates = [](const Expression& part) {
    return terms_by_axis(part, momentum_axes).coupled.is_number(0);
  };
  return stage.spectral == momentum_axes && !stage.variables().contains(Variable::time) &&
         separates(stage.phase) && separates(stage.damping);
}

/// What planes.cu and rows.cu have in common: row.cuh, plane_factors.cuh and sums.cuh.
class RowWork {
 public:
  RowWork(const Multiply& stage, const std::vector<Integrand>& integrands, const Grid& grid,
          Precision precision, bool may_pack, OuterStages sides = {})
      : stage_(stage),
        sides_(std::move(sides)),
        integrands_(integrands),
        grid_(grid),
        precision_(precision),
        damping_(terms_by_axis(stage.damping, stage.spectral)),
        rows_(grid[stage.spectral.first].points),
        row_(split_of_row(grid[stage.spectral.last].points)),
        packs_rows_(may_pack && (damping_separates() || stage.removes_nyquist)) {
    for (std::size_t i = 0; i < integrands.size(); ++i) {
      if (integrands[i].is_joint) joint_.push_back(static_cast<Index>(i));
    }
  }

  [[nodiscard]] Split row() const { return row_; }
  [[nodiscard]] Index complex_rows() const { return rows_ / 2 + (packs_rows_ ? 0 : 1); }

  /// Room for `PlaneSums` and `PlaneFactors` with padding, as the kernels assert.
  [[nodiscard]] std::size_t shared_bytes() const {
    const std::size_t edges = rows_ / 2 + 1 + row_.length();
    const std::size_t tables = 1 + (sides_[0] || sides_[1] ? 2 : 0);
    return edges * (tables * complex_bytes(precision_) + 2 * sizeof(double)) +
           5 * complex_bytes(precision_) +
           most_threads_for_a_plane / kernels::warp_size * (joint_.size() + 1) * sizeof(double) +
           2 * sizeof(kernels::PreciseComplex) +
           bytes_of_stencils(terms_by_axis(stage_.phase, stage_.spectral).coupled, stage_.spectral,
                             grid_);
  }

  /// Completes a source that has the rest of what its kernel needs.
  [[nodiscard]] Pass finish(std::string kernel, std::string_view file, SourceBuilder& source,
                            const gpu::Launch& launch, bool is_contiguous) const {
    add_line(source, "row", row_, is_contiguous);
    source.integer("row_axis", static_cast<int>(stage_.spectral.last));
    source.integer("row_stride", stride_of(stage_.spectral.last, grid_));
    source.integer("rows", rows_);
    source.boolean("packs_rows", packs_rows_);
    const SortedTerms phase = terms_by_axis(stage_.phase, stage_.spectral);
    source.boolean("factor_separates", phase.coupled.is_number(0) && damping_separates());
    const PlanePhases phases =
        add_phases(source, phase.coupled, stage_.spectral, complex_rows(), grid_);
    const Table factors = add_factors(source, {{phase.left, phase.right}, phases.rest});
    const Table spectra = add_integrands(source);
    return {std::move(kernel), source.build(file), launch, factors, spectra, {}, phases.table};
  }

 private:
  [[nodiscard]] bool damping_separates() const { return damping_.coupled.is_number(0); }

  Table add_factors(SourceBuilder& source, const SortedTerms& phase) const {
    source.function("phase_of_row", phase.left);
    source.function("phase_along_row", phase.right);
    const bool separates = damping_separates();
    const bool is_stored = !separates && has_costly_damping(stage_);
    source.boolean("damping_separates", separates);
    source.boolean("damping_is_stored", is_stored);
    // Otherwise only a packed row reads it, to remove its Nyquist part.
    const Expression of_nyquist =
        compose(Operation::choose, {nyquist_wave(stage_.spectral.first), HUGE_VAL, 0});
    source.function("damping_of_row", separates ? damping_.left : of_nyquist);
    source.function("damping_along_row", separates ? damping_.right : 0);
    source.function("stored_damping", is_stored ? stage_.damping : 0);
    source.all_of("coupled",
                  std::array{phase.coupled, separates || is_stored ? 0 : stage_.damping});
    std::vector<Expression> of_sides;
    for (const std::optional<Multiply>& side : sides_) {
      for (const Expression& part : {side ? side->damping : 0, side ? side->phase : 0}) {
        const SortedTerms terms = terms_by_axis(part, stage_.spectral);
        of_sides.insert(of_sides.end(), {terms.left, terms.right});
      }
    }
    source.boolean("acts_before_closing", sides_[0].has_value());
    source.boolean("acts_after_opening", sides_[1].has_value());
    source.all_of("parts_of_sides", of_sides);

    const Index decays = is_stored ? grid_.cells() / rows_ * complex_rows() : 0;
    return {.bytes = decays * real_bytes(precision_),
            .launch = thread_for_each(decays),
            .depends_on_time = stage_.damping.variables().contains(Variable::time)};
  }

  Table add_integrands(SourceBuilder& source) const {
    std::vector<Expression> functions;
    VariableSet variables;
    for (const Integrand& integrand : integrands_) {
      functions.push_back(integrand.g);
      variables = variables | integrand.g.variables();
    }
    source.integer("integrand_count", std::ssize(functions));
    source.integer("routine_count", std::ranges::count(integrands_, true, &Integrand::is_routine));
    source.one_of("integrand", functions);
    source.integer("joint_count", std::ssize(joint_));
    source.list("joint_integrand", joint_);
    const Index rows = std::ssize(functions) * complex_rows();
    return {.bytes = rows * row_.length() * sizeof(kernels::PreciseComplex),
            .launch = {.blocks = rows, .threads = kernels::block_size},
            .depends_on_time = variables.contains(Variable::time)};
  }

  const Multiply& stage_;
  OuterStages sides_;
  const std::vector<Integrand>& integrands_;
  const Grid& grid_;
  Precision precision_;
  SortedTerms damping_;
  Index rows_;
  Split row_;
  bool packs_rows_;
  std::vector<Index> joint_;
};

/// What a kick does first.
struct EarlierStages {
  std::vector<Expression> phases_of_shears;
  std::optional<std::array<Rescale, 2>> rescalings;
  OuterStages sides;
};

/// Its phase, if it is a shear.
std::optional<Expression> shear_in(const Stage& stage, Axis moved, Axis by) {
  const auto* const shear = std::get_if<Multiply>(&stage);
  if (shear == nullptr || shear->spectral != AxisRange{moved, moved} ||
      !shear->damping.is_number(0) ||
      !shear->variables().within({wave_number(moved), coordinate(by)}) ||
      !derivative(derivative(shear->phase, wave_number(moved)), coordinate(by)).variables().empty())
    return std::nullopt;
  return shear->phase;
}

/// Takes them from the end.
EarlierStages take_mergeable(std::span<const Stage>& stages) {
  EarlierStages taken;
  if (const auto* const last = stages.empty() ? nullptr : std::get_if<Multiply>(&stages.back());
      last != nullptr && can_be_a_side(*last)) {
    taken.sides[0] = *last;
    stages = stages.first(stages.size() - 1);
  }
  for (const Axis along : {Axis::p_y, Axis::p_x}) {
    const auto* const rescale = stages.empty() ? nullptr : std::get_if<Rescale>(&stages.back());
    if (rescale == nullptr || rescale->along != along) continue;
    if (rescale->depends_on_time()) break;
    if (!taken.rescalings) taken.rescalings = {{{Axis::p_x}, {Axis::p_y}}};
    (*taken.rescalings)[along == Axis::p_x ? 0 : 1] = *rescale;
    stages = stages.first(stages.size() - 1);
  }
  if (taken.rescalings || stages.size() < 3) return taken;
  const auto first = shear_in(stages.last(3)[0], Axis::p_x, Axis::p_y);
  const auto second = shear_in(stages.last(3)[1], Axis::p_y, Axis::p_x);
  const auto third = shear_in(stages.last(3)[2], Axis::p_x, Axis::p_y);
  if (!first || !second || !third) return taken;
  stages = stages.first(stages.size() - 3);
  taken.phases_of_shears = {*first, *second, *third};
  return taken;
}

/// Returns the table of the rescalings.
Table add_earlier_stages(SourceBuilder& source, const EarlierStages& earlier) {
  source.boolean("shears", !earlier.phases_of_shears.empty());
  source.one_of("shear_phase", earlier.phases_of_shears);
  source.boolean("rescales", earlier.rescalings.has_value());
  std::vector<Expression> values;
  for (std::size_t i = 0; earlier.rescalings && i < 2; ++i) {
    values.push_back(Expression::parameter("factor", (*earlier.rescalings)[i].factor.value()));
    values.push_back(Expression::parameter("variance", (*earlier.rescalings)[i].variance));
  }
  source.one_of("rescaling", values);
  if (!earlier.rescalings) return {};
  return {.bytes = sizeof(kernels::PreciseComplex) * 2 * kernels::most_entries_of_a_rescaling,
          .launch = thread_for_each(kernels::most_entries_of_a_rescaling)};
}

Passes in_one_pass(const Multiply& stage, const std::vector<Integrand>& integrands,
                   const EarlierStages& earlier, const Grid& grid, const Platform& platform) {
  const RowWork work(stage, integrands, grid, platform.precision, true, earlier.sides);
  const bool shears = !earlier.phases_of_shears.empty();
  const Index longest = std::max(grid[Axis::p_x].points, grid[Axis::p_y].points);
  if ((shears || earlier.rescalings) && longest > most_points_of_a_short_axis) return {};
  const Split column = (shears ? split_of_row : split_of_line)(grid[Axis::p_x].points);
  const auto shape = shape_plane({column, work.row(), work.complex_rows(),
                                  std::ranges::any_of(integrands, &Integrand::is_joint),
                                  work.shared_bytes(), shears, earlier.rescalings.has_value()},
                                 platform);
  if (!shape) return {};

  SourceBuilder source(platform.precision);
  add_roots(source, {column, work.row()});
  add_line(source, "column", column, false);
  const Index planes = grid.cells(position_axes);
  const Index resident_planes =
      std::max<Index>(1, shape->resident_blocks * platform.card.multiprocessors / shape->cluster);
  source.integer("planes", planes);
  source.integer("resident_planes", resident_planes);

  // The first planes start spread over about the time that one takes, if many more follow.
  constexpr Index bytes_in_a_cycle = 3;  // What a multiprocessor gets through, roughly.
  const Index cycles_for_a_plane = grid.cells(momentum_axes) *
                                   static_cast<Index>(real_bytes(platform.precision)) /
                                   bytes_in_a_cycle;
  constexpr Index fewest_waves = 16;
  source.integer("cycles_between_starts", planes < fewest_waves * resident_planes
                                              ? 0
                                              : cycles_for_a_plane / platform.card.multiprocessors);
  const gpu::Launch launch = add_shape(source, *shape, planes * shape->cluster);
  const Table rescalings = add_earlier_stages(source, earlier);
  Pass pass = work.finish("change_planes", "propagators/fused/planes.cu", source, launch, false);
  pass.rescalings = rescalings;
  return {pass};
}

Passes in_three_passes(const Multiply& stage, const std::vector<Integrand>& integrands,
                       const Grid& grid, const Platform& platform) {
  const Axis row_axis = stage.spectral.last;
  const bool of_momenta = row_axis == Axis::p_y;
  const RowWork work(stage, integrands, grid, platform.precision, false);
  const auto shape = shape_tile({.line = work.row(),
                                 .along = row_axis,
                                 .is_of_rows = true,
                                 .other_bytes = work.shared_bytes()},
                                platform);
  const Passes columns = plan_columns(stage.spectral, grid, platform);
  if (!shape || columns.empty()) return {};

  SourceBuilder source(platform.precision);
  add_roots(source, {work.row()});
  const Index blocks =
      of_momenta ? grid.cells(position_axes)
                 : ceil_div(work.complex_rows() * grid.cells(momentum_axes), shape->lanes);
  const gpu::Launch launch = add_shape(source, *shape, blocks);
  return {columns.front(),
          work.finish("change_rows", "propagators/fused/rows.cu", source, launch, of_momenta),
          columns.back()};
}

}  // namespace

Passes plan_planes(const Multiply& stage, const std::vector<Integrand>& integrands,
                   const Grid& grid, const Platform& platform) {
  if (stage.spectral == momentum_axes) {
    if (Passes passes = in_one_pass(stage, integrands, {}, grid, platform); !passes.empty())
      return passes;
  }
  return in_three_passes(stage, integrands, grid, platform);
}

Passes plan_merged_kick(std::span<const Stage>& earlier, const Multiply& kick,
                        std::optional<Multiply>& after_opening,
                        const std::vector<Integrand>& integrands, const Grid& grid,
                        const Platform& platform) {
  if (kick.spectral != momentum_axes || !kick.removes_nyquist) return {};
  std::span<const Stage> rest = earlier;
  EarlierStages taken = take_mergeable(rest);
  if (after_opening && can_be_a_side(*after_opening)) taken.sides[1] = after_opening;
  if (rest.size() == earlier.size() && !taken.sides[1]) return {};
  Passes passes = in_one_pass(kick, integrands, taken, grid, platform);
  if (passes.empty()) return {};
  earlier = rest;
  if (taken.sides[1]) after_opening.reset();
  return passes;
}

}  // namespace wigner::fused
