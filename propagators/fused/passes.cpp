#include "propagators/fused/passes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/expression/separation.hpp"
#include "propagators/fused/arguments.hpp"
#include "propagators/fused/roots.hpp"
#include "propagators/gpu/gpu_state.hpp"
#include "propagators/gpu/source_builder.hpp"
#include "propagators/sheets.hpp"

namespace wigner::fused {
namespace {

Index stride_of(Axis axis, const Grid& grid) { return Sheets(grid, {axis, axis}).inner; }

/// The roots that transform.cuh needs for these lines.
void add_roots(SourceBuilder& source, std::initializer_list<Split> splits) {
  Index order = 1;
  for (const Split& split : splits) order = std::lcm(order, std::lcm(split.groups, split.strands));
  source.integer("root_order", order);
  const auto add = [&](std::string_view type, std::string_view name, Precision of_parts) {
    std::vector<std::complex<double>> roots(order);
    for (Index k = 0; k < order; ++k) roots[k] = root_of_unity(k, order, of_parts);
    source.complex_array(type, name, roots, SourceBuilder::Memory::global);
  };
  add("Complex", "roots", source.precision());
  add("PreciseComplex", "precise_roots", Precision::float64);
}

/// The arguments of `Line` in line.cuh. Along a contiguous line, the threads of a warp need many
/// different twiddles at once, which constant memory would hand out one by one.
void add_line(SourceBuilder& source, std::string_view name, Split split, bool is_contiguous) {
  std::vector<std::complex<double>> twiddles;
  for (Index group = 0; group < split.groups; ++group) {
    for (Index strand = 0; strand < split.strands; ++strand) {
      twiddles.push_back(root_of_unity(group * strand, split.length(), source.precision()));
    }
  }
  source.integer(fmt::format("{}_groups", name), split.groups);
  source.integer(fmt::format("{}_strands", name), split.strands);
  source.complex_array(
      "Complex", fmt::format("{}_twiddles", name), twiddles,
      is_contiguous ? SourceBuilder::Memory::global : SourceBuilder::Memory::constant);
}

gpu::Launch add_shape(SourceBuilder& source, const BlockShape& shape, Index blocks) {
  source.integer("threads", shape.threads);
  source.integer("resident_blocks", shape.resident_blocks);
  source.integer("shared_bytes", static_cast<Index>(shape.shared_bytes));
  source.integer("lanes", shape.lanes);
  source.integer("cluster", shape.cluster);
  return {.blocks = blocks,
          .threads = static_cast<int>(shape.threads),
          .shared_bytes = shape.shared_bytes,
          .blocks_in_a_cluster = static_cast<int>(shape.cluster),
          .starts_early = true};
}

/// A pass of lines.cu, in which the lines of a pair lie `partner` cells apart.
std::optional<Pass> pass_over_lines(std::string kernel, const Multiply& stage, Axis other,
                                    Index partner, const Grid& grid, const Platform& platform) {
  const Axis along = stage.spectral.first;
  const Split split = split_of_line(grid[along].points);
  const auto shape =
      shape_tile({.line = split, .along = along, .loads_whole_values = partner == 1}, platform);
  if (!shape) return std::nullopt;
  const Index pairs = grid.cells() / (2 * split.length());

  SourceBuilder source(platform.precision);
  add_roots(source, {split});
  add_line(source, "line", split, along == Axis::p_y);
  source.integer("line_axis", static_cast<int>(along));
  source.integer("stride", stride_of(along, grid));
  source.integer("partner", partner);
  source.integer("pairs", pairs);
  source.boolean("changes_modes", kernel == "change_lines");
  source.integer("other_axis", static_cast<int>(other));
  source.integer("other_points", grid[other].points);
  source.integer("other_stride", stride_of(other, grid));
  source.function("phase", stage.phase);
  source.function("damping", stage.damping);
  const gpu::Launch launch = add_shape(source, *shape, parts_of(pairs, shape->lanes));
  return Pass{std::move(kernel), source.build("propagators/fused/lines.cu"), launch, {}, {}};
}

/// The terms of a phase or a damping that depend on the row alone, those that depend only on the
/// place along it, and the rest. A block tabulates the first two kinds.
SortedTerms terms_by_axis(const Expression& expression, AxisRange spectral) {
  // A tile of rows along y spans several momenta, so no one table would serve it.
  if (spectral == position_axes && expression.variables().meets(variables_of(momentum_axes))) {
    return {{0, 0}, expression};
  }
  return sort_terms(expression, variables_of(spectral.first), variables_of(spectral.last));
}

/// What planes.cu and rows.cu have in common: row.cuh, plane_factors.cuh and sums.cuh.
class RowWork {
 public:
  RowWork(const Multiply& stage, const std::vector<Integrand>& integrands, const Grid& grid,
          Precision precision, bool may_pack)
      : stage_(stage),
        integrands_(integrands),
        grid_(grid),
        precision_(precision),
        damping_(terms_by_axis(stage.damping, stage.spectral)),
        rows_(grid[stage.spectral.first].points),
        row_(split_of_row(grid[stage.spectral.last].points)),
        packs_rows_(may_pack && damping_separates()) {
    for (std::size_t i = 0; i < integrands.size(); ++i) {
      if (integrands[i].is_joint) joint_.push_back(static_cast<Index>(i));
    }
  }

  [[nodiscard]] Split row() const { return row_; }
  [[nodiscard]] Index complex_rows() const { return rows_ / 2 + (packs_rows_ ? 0 : 1); }

  /// Room for `PlaneSums` and `PlaneFactors`, with their padding. The kernels assert that it
  /// suffices.
  [[nodiscard]] std::size_t shared_bytes() const {
    const std::size_t edges = rows_ / 2 + 1 + row_.length();
    return edges * (complex_bytes(precision_) + 2 * sizeof(double)) +
           most_threads_for_a_plane / kernels::warp_size * (joint_.size() + 1) * sizeof(double) +
           2 * sizeof(kernels::PreciseComplex);
  }

  /// Completes a source that has the rest of what its kernel needs.
  [[nodiscard]] Pass finish(std::string kernel, std::string_view file, SourceBuilder& source,
                            const gpu::Launch& launch, bool is_contiguous) const {
    add_line(source, "row", row_, is_contiguous);
    source.integer("row_axis", static_cast<int>(stage_.spectral.last));
    source.integer("row_stride", stride_of(stage_.spectral.last, grid_));
    source.integer("rows", rows_);
    source.boolean("packs_rows", packs_rows_);
    const Table factors = add_factors(source);
    const Table spectra = add_integrands(source);
    return {std::move(kernel), source.build(file), launch, factors, spectra};
  }

 private:
  [[nodiscard]] bool damping_separates() const { return damping_.coupled.is_number(0); }

  Table add_factors(SourceBuilder& source) const {
    const SortedTerms phase = terms_by_axis(stage_.phase, stage_.spectral);
    source.function("phase_of_row", phase.left);
    source.function("phase_along_row", phase.right);
    source.function("coupled_phase", phase.coupled);
    source.boolean("damping_separates", damping_separates());
    source.function("damping_of_row", damping_.left);
    source.function("damping_along_row", damping_.right);
    source.function("damping", damping_separates() ? 0 : stage_.damping);
    const Index decays = damping_separates() ? 0 : grid_.cells() / rows_ * complex_rows();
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
    source.one_of("integrand", functions);
    source.integer("joint_count", std::ssize(joint_));
    source.list("joint_integrand", joint_);
    const Index rows = std::ssize(functions) * complex_rows();
    return {.bytes = rows * row_.length() * sizeof(kernels::PreciseComplex),
            .launch = {.blocks = rows, .threads = kernels::block_size},
            .depends_on_time = variables.contains(Variable::time)};
  }

  const Multiply& stage_;
  const std::vector<Integrand>& integrands_;
  const Grid& grid_;
  Precision precision_;
  SortedTerms damping_;
  Index rows_;
  Split row_;
  bool packs_rows_;
  std::vector<Index> joint_;
};

Passes in_one_pass(const Multiply& stage, const std::vector<Integrand>& integrands,
                   const Grid& grid, const Platform& platform) {
  const RowWork work(stage, integrands, grid, platform.precision, true);
  const Split column = split_of_line(grid[Axis::p_x].points);
  const auto shape =
      shape_plane({column, work.row(), work.complex_rows(),
                   std::ranges::any_of(integrands, &Integrand::is_joint), work.shared_bytes()},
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
  return {work.finish("change_planes", "propagators/fused/planes.cu", source, launch, false)};
}

Passes in_three_passes(const Multiply& stage, const std::vector<Integrand>& integrands,
                       const Grid& grid, const Platform& platform) {
  const auto [column_axis, row_axis] = stage.spectral;
  const bool of_momenta = row_axis == Axis::p_y;
  const RowWork work(stage, integrands, grid, platform.precision, false);
  const auto shape = shape_tile({.line = work.row(),
                                 .along = row_axis,
                                 .is_of_rows = true,
                                 .other_bytes = work.shared_bytes()},
                                platform);
  const Multiply columns{.spectral = {column_axis, column_axis}, .phase = 0, .damping = 0};
  const Index partner = stride_of(column_axis, grid) / 2;
  const auto forward = pass_over_lines("forward_lines", columns, row_axis, partner, grid, platform);
  const auto backward =
      pass_over_lines("backward_lines", columns, row_axis, partner, grid, platform);
  if (!shape || !forward || !backward) return {};

  SourceBuilder source(platform.precision);
  add_roots(source, {work.row()});
  const Index blocks =
      of_momenta ? grid.cells(position_axes)
                 : parts_of(work.complex_rows() * grid.cells(momentum_axes), shape->lanes);
  const gpu::Launch launch = add_shape(source, *shape, blocks);
  return {*forward,
          work.finish("change_rows", "propagators/fused/rows.cu", source, launch, of_momenta),
          *backward};
}

}  // namespace

Passes plan_lines(const Multiply& stage, Axis other, const Grid& grid, const Platform& platform) {
  // The lines of a pair are neighbours on the last of the two axes that remain.
  Axis paired = Axis::x;
  for (const Axis axis : all_axes) {
    if (!stage.spectral.contains(axis) && axis != other) paired = axis;
  }
  auto pass =
      pass_over_lines("change_lines", stage, other, stride_of(paired, grid), grid, platform);
  if (!pass) return {};
  const Index factors = grid.cells(stage.spectral) * grid[other].points;
  pass->factors = {.bytes = factors * complex_bytes(platform.precision),
                   .launch = thread_for_each(factors),
                   .depends_on_time = stage.variables().contains(Variable::time)};
  return {*pass};
}

Passes plan_planes(const Multiply& stage, const std::vector<Integrand>& integrands,
                   const Grid& grid, const Platform& platform) {
  if (stage.spectral == momentum_axes) {
    if (Passes passes = in_one_pass(stage, integrands, grid, platform); !passes.empty())
      return passes;
  }
  return in_three_passes(stage, integrands, grid, platform);
}

}  // namespace wigner::fused
