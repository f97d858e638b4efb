#pragma once

// The first process runs the whole program, with its checks, clocks, messages and files. The others
// only hold slabs, and carry out its orders on them, as it does on its own.

#include "simulation/hardware.hpp"
#include "simulation/team/orders.hpp"

namespace wigner {

/// The processes that share each grid. While one exists, all Hardware uses it.
class Team {
 public:
  explicit Team(std::unique_ptr<Processes> all);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// Null in a program that runs alone.
  static Team* joined();

  [[nodiscard]] Processes& processes() const { return *processes_; }

  /// For all but the first. Returns at the end, or with an error of its own that the first has not
  /// taken up in time; then `abort` is all that is left.
  std::optional<std::string> serve();

  // The rest is for the first.

  using Reply = std::variant<std::monostate, double, std::vector<double>, CellSums, Resources>;

  /// If it throws, the others may be left in the middle of the order, and take no more.
  Reply give(const orders::Order& order);

  /// For an order with no exchange. The others get it only if it works here.
  void try_and_give(const orders::Order& order);

  orders::Number new_number() { return ++last_number_; }
  void drop(orders::Number number) noexcept;

  /// Lets the others go. After a failure it ends this process too, with that status.
  void end(ExitStatus status);

 private:
  struct HeldSlab {
    Hardware hardware;
    std::unique_ptr<slabs::Slab> slab;
  };
  struct HeldStepper {
    orders::Number state;
    std::unique_ptr<slabs::SlabStepper> stepper;
  };

  Reply carry_out(const orders::Order& order);
  Resources survey(const Compute& compute);
  slabs::Transport& transport_for(gpu::Device* device);
  void require_intact() const;
  void leave();

  std::unique_ptr<Processes> processes_;
  std::map<gpu::Device*, slabs::Transport> transports_;
  std::map<orders::Number, HeldSlab> slabs_;
  std::map<orders::Number, HeldStepper> steppers_;
  orders::Number last_number_ = 0;
  std::optional<std::string> failure_;
};

/// Its states are split among the team wherever their grids allow. The others are those of `own`.
Backend shared_backend(Team& team, const Compute& compute, Backend own,
                       slabs::TableBytes table_bytes);

}  // namespace wigner
