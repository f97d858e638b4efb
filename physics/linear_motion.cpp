// With no force, a linear flow takes the positions q to Q q + B p + b, and the momenta p to P p.
// Q and P are each three shears and a scaling of the axes. A scaling that keeps the area of a
// degree of freedom is four more shears, so only what shrinks or swells phase space needs a
// Rescale.

#include <cmath>
#include <numbers>

#include "core/expression/sampling.hpp"
#include "physics/linear.hpp"

namespace wigner {
namespace {

constexpr std::array gauss_nodes{0.5 - std::numbers::inv_sqrt3 / 2,
                                 0.5 + std::numbers::inv_sqrt3 / 2};

struct Start {
  double delay;  ///< After that of the step.
  bool is_held;  ///< If so, the parts stay as they are then.
};

Expression delay_of(double time) { return Expression::parameter("delay", time); }

bool changes(const LinearPart& part) { return !part.factor.variables().empty(); }

Matrix<2> diagonal(const Coefficient& first, const Coefficient& second) {
  return {{{{first, 0}, {0, second}}}};
}

/// The logarithm of the flow, by Magnus's expansion to fourth order.
Matrix<5> generator_of(const LinearParts& parts, Start start, double duration) {
  if (start.is_held) return duration * rates_at(parts, delay_of(start.delay));
  const Expression early = delay_of(start.delay + gauss_nodes[0] * duration);
  const Expression late = delay_of(start.delay + gauss_nodes[1] * duration);
  Matrix<5> sum = duration / 2 * (rates_at(parts, early) + rates_at(parts, late));
  const auto unscaled = [](LinearPart part) {
    part.factor = 1;
    return rates_at({part}, 0);
  };
  for (std::size_t j = 0; j < parts.size(); ++j) {
    for (std::size_t k = 0; k < j; ++k) {
      const Expression& f = parts[j].factor;
      const Expression& g = parts[k].factor;
      if ((!changes(parts[j]) && !changes(parts[k])) || is_same_tree(f, g)) continue;
      const Matrix<5> a = unscaled(parts[j]);
      const Matrix<5> b = unscaled(parts[k]);
      const Coefficient weight =
          delayed(f, late) * delayed(g, early) - delayed(g, late) * delayed(f, early);
      sum = sum + std::numbers::sqrt3 / 12 * duration * duration * weight * (a * b + -1 * (b * a));
    }
  }
  return sum;
}

/// By its series over a short time, which is then doubled. `size` bounds the generator.
Matrix<5> exponential_of(const Matrix<5>& generator, double size, int terms) {
  const int doublings = size < 0.25 ? 0 : std::ilogb(size) + 3;
  const Matrix<5> part = std::ldexp(1, -doublings) * generator;
  Matrix<5> exponential = Matrix<5>::identity();
  for (int n = terms; n > 0; --n)
    exponential = Matrix<5>::identity() + 1.0 / n * (part * exponential);
  for (int doubling = 0; doubling < doublings; ++doubling) exponential = exponential * exponential;
  return exponential;
}

/// A map of the positions or of the momenta as diagonal(scales) turn, where the turn has the
/// determinant 1 and equal entries on its diagonal.
struct Factors {
  Factors(const Matrix<2>& map, const Matrix<2>& generator) : scales{map[0][0], map[1][1]} {
    if (generator[0][0].is(0) && generator[1][1].is(0)) {
      scales = {1, 1};
    } else if (!map[0][1].is(0) && !map[1][0].is(0)) {
      const Coefficient determinant = map[0][0] * map[1][1] - map[0][1] * map[1][0];
      scales[0] = sqrt(determinant * map[0][0] / map[1][1]);
      scales[1] = determinant / scales[0];
    }
    turn = Matrix<2>::of([&](std::size_t i, std::size_t j) { return map[i][j] / scales.at(i); });
    if (map[0][1].is(0) || map[1][0].is(0)) turn[0][0] = turn[1][1] = 1;
  }

  [[nodiscard]] bool turns() const { return !turn[0][1].is(0) || !turn[1][0].is(0); }
  [[nodiscard]] Matrix<2> turn_back() const {
    return {{{{turn[1][1], -turn[0][1]}, {-turn[1][0], turn[0][0]}}}};
  }

  void add_shears(AxisRange axes, Stages& stages) const {
    const auto [first, second] = axes;
    if (!turn[0][1].is(0) && !turn[1][0].is(0)) {
      const Multiply outer = shear(first, second, turn[0][1] / (1 + turn[0][0]));
      stages.insert(stages.end(), {outer, shear(second, first, turn[1][0]), outer});
    } else if (turns()) {
      stages.emplace_back(turn[0][1].is(0) ? shear(second, first, turn[1][0])
                                           : shear(first, second, turn[0][1]));
    }
  }

  std::array<Coefficient, 2> scales;
  Matrix<2> turn;
};

class Motion {
 public:
  Motion(const LinearParts& parts, Start start, double duration, const Description& d)
      : parts_(parts),
        grid_(d.grid),
        start_(start),
        duration_(duration),
        is_constant_(std::ranges::none_of(parts, changes)) {
    const Interval times = d.region().time;
    for (const LinearPart& part : parts) {
      const double factor = largest_on(part.factor, telling_times(part.factor, times));
      for (const auto& [index, q, p] : all_freedoms) {
        stretching_[index] += factor * std::abs(duration * part.rates[q][q]);
        size_ += factor * std::abs(duration * part.rates[p][p]);
        for (const DegreeOfFreedom& other : all_freedoms) {
          keeps_volume_ = keeps_volume_ &&
                          std::abs(part.rates[p][other.momentum] + part.rates[other.position][q]) <=
                              1e-14 * std::abs(part.rates[other.position][q]);
        }
      }
    }
    size_ += 2 * std::abs(duration) * turning_rate(parts, times);
  }

  [[nodiscard]] Stages stages(bool may_skip_a_drift) const {
    const Matrix<5> generator = generator_of(parts_, start_, duration_);
    const Matrix<5> map = exponential(generator);
    const Factors of_q(map.block(0, 0), generator.block(0, 0));
    const Factors of_p(map.block(2, 2), generator.block(2, 2));
    const Matrix<5> spread = spread_at_the_start();
    const bool is_squeezed = !of_q.scales[0].is(1) || !of_q.scales[1].is(1);
    if (is_squeezed && may_skip_a_drift && is_constant_ && !of_q.turns() && !of_p.turns()) {
      if (Stages fewer = with_one_drift(map, spread); !fewer.empty()) return fewer;
    }

    Stages stages;
    const Multiply blur = add_slanted_blurs(spread, stages);
    const Matrix<2> back = of_q.turn_back() * diagonal(1 / of_q.scales[0], 1 / of_q.scales[1]);
    Shear drift{position_axes, back * map.block(0, 2), {}};
    // The squeeze is about the centre of the box, so a push that makes up for it cancels here.
    std::array<Coefficient, 2> pushes{map[0][4], map[1][4]};
    for (const auto& [i, q, p] : grid_.freedoms())
      pushes.at(i) = pushes.at(i) + (of_q.scales.at(i) - 1) * grid_[q].center();
    for (const std::size_t i : {0, 1})
      drift.offsets.at(i) = back[i][0] * pushes[0] + back[i][1] * pushes[1];
    stages.emplace_back(drift.stage(grid_) * blur);

    // The squeeze starts with this shear, which moves through the turns to join the drift.
    const Matrix<2> slopes = diagonal(squeezing_slope(of_q, 0), squeezing_slope(of_q, 1));
    const Shear first = Shear::about_center(position_axes, -1 * slopes, grid_);
    const Matrix<2> turn_back = of_q.turn_back();
    Shear joined{position_axes, turn_back * first.slopes * of_p.turn, {}};
    for (const std::size_t i : {0, 1})
      joined.offsets.at(i) =
          turn_back[i][0] * first.offsets[0] + turn_back[i][1] * first.offsets[1];
    stages.emplace_back(joined.stage(grid_));

    of_q.add_shears(position_axes, stages);
    of_p.add_shears(momentum_axes, stages);
    is_squeezed ? add_squeeze(of_q.scales, of_p.scales, slopes, stages)
                : add_rescalings(of_p.scales, stages);
    return merged(stages);
  }

 private:
  [[nodiscard]] Matrix<5> exponential(const Matrix<5>& generator) const {
    return exponential_of(generator, size_, is_constant_ ? 14 : 7);
  }

  /// Half the covariance that the diffusion adds, carried back by the flow to the start.
  [[nodiscard]] Matrix<5> spread_at_the_start() const {
    Matrix<5> sum;
    if (std::ranges::all_of(parts_,
                            [](const LinearPart& a) { return a.diffusion == AxisMatrix{}; }))
      return sum;
    for (const double node : gauss_nodes) {
      const Matrix<5> back = exponential(-1 * generator_of(parts_, start_, node * duration_));
      const Matrix<5> diffusion = diffusion_at(parts_, delay_of(start_.delay + node * duration_));
      sum = sum + duration_ / 2 * (back * diffusion * back.transposed());
    }
    return sum;
  }

  /// Returns the rest, which is along the positions.
  Multiply add_slanted_blurs(Matrix<5> spread, Stages& stages) const {
    if (std::ranges::any_of(parts_, is_slanted, &LinearPart::diffusion)) {
      AxisMatrix rest;
      for (std::size_t i = 0; i < all_axes.size(); ++i)
        std::ranges::transform(std::span(spread[i]).first(4), rest.values.at(i).values.begin(),
                               &Coefficient::number);
      const std::vector<SlantedDiffusion> slanted = take_slanted(rest, grid_);
      spread = diffusion_at({{.diffusion = rest}}, 0);
      if (!spread[2][2].is(0) || !spread[3][3].is(0)) {
        stages.emplace_back(
            Multiply{grid_.momenta(), 0, damping_rate(spread.block(2, 2), momentum_axes, grid_)});
      }
      for (const auto& [direction, there, rate] : slanted) {
        const AxisRange kept = there.moved == position_axes ? grid_.momenta() : grid_.positions();
        stages.insert(stages.end(),
                      {there.stage(grid_), Multiply{kept, 0, rate}, there.reversed().stage(grid_)});
      }
    }
    return {grid_.positions(), 0, damping_rate(spread.block(0, 0), position_axes, grid_)};
  }

  /// That which makes all four shears of a squeeze about as large, beside the aspect of the box.
  [[nodiscard]] double squeezing_slope(const Factors& of_q, std::size_t index) const {
    const Coefficient& scale = of_q.scales.at(index);
    if (scale.is(1)) return 0;
    const double change = scale.varies() ? std::max(stretching_.at(index), size_ * size_ / 16)
                                         : std::abs(scale.number() - 1);
    const auto& [unused, q, p] = all_freedoms.at(index);
    return std::sqrt(std::max(change, 1e-12)) * grid_[q].length() / grid_[p].length();
  }

  void add_rescalings(const std::array<Coefficient, 2>& factors, Stages& stages) const {
    for (const auto& [index, q, p] : grid_.freedoms()) {
      const Coefficient& factor = factors.at(index);
      if (!keeps_volume_ && (factor.varies() || std::abs(factor.number() - 1) > 1e-15))
        stages.emplace_back(Rescale{p, factor.expression("factor"), 0});
    }
  }

  /// After q -= s p, the steps p += k q, q += a s p, p *= a d and p -= d k q give (a q, d p).
  void add_squeeze(const std::array<Coefficient, 2>& a, const std::array<Coefficient, 2>& d,
                   const Matrix<2>& s, Stages& stages) const {
    const auto slope = [&](std::size_t i) {
      return s[i][i].is(0) ? 0 : (a.at(i) - 1) / (a.at(i) * s[i][i]);
    };
    const Matrix<2> k = diagonal(slope(0), slope(1));
    const Shear drift = Shear::about_center(position_axes, diagonal(a[0], a[1]) * s, grid_);
    Shear kick = Shear::about_center(momentum_axes, -1 * diagonal(d[0], d[1]) * k, grid_);
    for (const auto& [i, q, p] : grid_.freedoms())
      kick.offsets.at(i) = kick.offsets.at(i) + d.at(i) * (1 - a.at(i)) * grid_[p].center();
    stages.emplace_back(
        without_nyquist(Shear::about_center(momentum_axes, k, grid_).stage(grid_), grid_));
    stages.emplace_back(drift.stage(grid_));
    add_rescalings({a[0] * d[0], a[1] * d[1]}, stages);
    stages.emplace_back(without_nyquist(kick.stage(grid_), grid_));
  }

  /// Where the mass makes a drift long enough to serve the squeeze: p += k q, the drift, the
  /// rescaling, and a kick back. The first kick sharpens the state a little, so that the blur in
  /// the drift comes out along the positions. Empty if that or the shear would be large.
  [[nodiscard]] Stages with_one_drift(const Matrix<5>& map, const Matrix<5>& spread) const {
    constexpr double largest_shear = 0.15;
    // The last kick undoes the gain, so it does not build up from step to step.
    constexpr double largest_gain = 1.5;
    if (!map[0][3].is(0) || !map[1][2].is(0) || !spread[0][1].is(0) ||
        std::ranges::any_of(parts_, is_slanted, &LinearPart::diffusion))
      return {};
    std::array shears{Shear{momentum_axes}, Shear{position_axes}, Shear{momentum_axes}};
    std::array<Matrix<2>, 3> blurs;
    std::array<Coefficient, 2> factors{1, 1};
    for (const auto& [i, q, p] : grid_.freedoms()) {
      const double a = map[i][i].number();
      const double b = map[i][2 + i].number();
      const double r = a * map[2 + i][2 + i].number();
      const double k = a == 1 ? 0 : (a - 1) / b;
      const double back = -r * k / a;
      const double at_the_end = a * a * spread[i][i].number();
      const double first = k == 0 ? 0 : k * at_the_end / (a * b);
      if (!(std::abs(k) * grid_[q].length() < largest_shear * grid_[p].length()) ||
          !(std::abs(first) * std::pow(grid_[p].highest_wave(), 2) < largest_gain))
        return {};
      const double center = grid_[q].center();
      const double push = map[i][4].number();
      const std::array slopes{k, b, back};
      const std::array offsets{-k * center, push + (a - 1) * center, -back * (push + a * center)};
      const std::array widths{first, at_the_end - b * b * first,
                              back * back * at_the_end - r * r * first};
      for (std::size_t n = 0; n < shears.size(); ++n) {
        shears[n].slopes[i][i] = slopes[n];
        shears[n].offsets.at(i) = offsets[n];
        blurs[n][i][i] = widths[n];
      }
      factors.at(i) = r;
    }
    Stages stages;
    for (std::size_t n = 0; n < shears.size(); ++n) {
      if (n == 2) add_rescalings(factors, stages);
      Multiply stage = shears[n].stage(grid_);
      stage.damping = damping_rate(blurs[n], shears[n].moved, grid_);
      stages.emplace_back(stage);
    }
    return stages;
  }

  const LinearParts& parts_;
  const Grid& grid_;
  Start start_;
  double duration_;
  bool is_constant_;
  bool keeps_volume_ = true;  ///< As a Hamiltonian flow does, in every plane.
  // Bounds on the generator: on its diagonal for each position, and on all of it.
  Pair stretching_{};
  double size_ = 0;
};

}  // namespace

Stages linear_motion(const LinearParts& parts, double delay, double duration,
                     const Description& d) {
  return Motion(parts, {delay, false}, duration, d).stages(true);
}

Stages linear_turn(LinearParts parts, double delay, double duration, const Description& d) {
  for (LinearPart& part : parts) {
    part.push = {};
    part.diffusion = {};
    for (const Axis q : {Axis::x, Axis::y}) part.rates[q][Axis::p_x] = part.rates[q][Axis::p_y] = 0;
  }
  std::erase_if(parts, [](const LinearPart& part) {
    return part.rates == AxisMatrix{} || part.factor.vanishes();
  });
  return parts.empty() ? Stages{} : Motion(parts, {delay, true}, duration, d).stages(false);
}

}  // namespace wigner
