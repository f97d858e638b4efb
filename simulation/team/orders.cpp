// A message is the tape of an order's expressions, and then its members. Plain data goes as its
// bytes, and an expression as its place on the tape.

#include "simulation/team/orders.hpp"

#include <cstring>

#include "core/expression/table.hpp"
#include "core/expression/tape.hpp"

namespace wigner::orders {
namespace {

/// An entry of a tape.
struct Node {
  Operation operation{};
  Variable variable{};
  double value = 0;
  std::string name;
  std::vector<std::size_t> operands;
  std::vector<std::vector<double>> points;  ///< Of a table.
  std::vector<double> values;               ///< Likewise.
};

Node node_of(const Tape::Entry& entry) {
  const Expression& a = entry.node;
  Node node{a.operation(), a.variable(), a.value(), a.name(), entry.operands, {}, {}};
  if (a.table())
    std::tie(node.points, node.values) = std::pair(a.table()->points(), a.table()->values());
  return node;
}

Expression expression_of(const Node& node, const std::vector<Expression>& earlier) {
  switch (node.operation) {
    case Operation::number: return node.value;
    case Operation::variable: return node.variable;
    case Operation::parameter: return Expression::parameter(node.name, node.value);
    case Operation::table:
      return Expression::of_table(std::make_shared<Table>(node.name, node.points, node.values));
    default: break;
  }
  std::vector<Expression> operands;
  operands.reserve(node.operands.size());
  for (const std::size_t place : node.operands) operands.push_back(earlier.at(place));
  return Expression::node(node.operation, std::move(operands));
}

/// Writes values, or reads them, with one list of the members for both.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string_view message) : is_reading_(true), unread_(message) {}

  void operator()(auto&... values) { (visit(values), ...); }

  std::string written;
  std::vector<Expression> expressions;  ///< In the order of their visits.

 private:
  void visit_bytes(void* address, std::size_t count) {
    if (count == 0) return;
    if (!is_reading_) {
      written.append(static_cast<const char*>(address), count);
      return;
    }
    if (count > unread_.size()) throw RunError("the processes are not of the same build");
    std::memcpy(address, unread_.data(), count);
    unread_.remove_prefix(count);
  }

  template <class Plain>
    requires std::is_trivially_copyable_v<Plain>
  void visit(Plain& value) {
    visit_bytes(&value, sizeof value);
  }

  template <std::ranges::range List>
    requires(!std::is_trivially_copyable_v<List>)
  void visit(List& list) {
    std::size_t size = list.size();
    visit(size);
    list.resize(size);
    if constexpr (std::is_arithmetic_v<typename List::value_type>) {
      visit_bytes(list.data(), size * sizeof(list[0]));
    } else {
      for (auto& item : list) visit(item);
    }
  }

  template <class Value>
    requires(!std::is_trivially_copyable_v<Value>)
  void visit(std::optional<Value>& value) {
    bool is_there = value.has_value();
    visit(is_there);
    if (is_there) visit(value ? *value : value.emplace());
  }

  template <class... Kinds>
  void visit(std::variant<Kinds...>& either) {
    std::size_t index = either.index();
    visit(index);
    std::size_t next = 0;
    if (is_reading_) ((next++ == index ? void(either.template emplace<Kinds>()) : void()), ...);
    std::visit([this](auto& value) { this->visit(value); }, either);
  }

  void visit(Expression& a) {
    if (is_reading_) {
      a = expressions.at(next_expression_++);
    } else {
      expressions.push_back(a);
    }
  }

  // The bindings fail to compile once a member is added.

  void visit(Node& all) {
    auto& [operation, variable, value, name, operands, points, values] = all;
    (*this)(operation, variable, value, name, operands, points, values);
  }
  void visit(Multiply& all) {
    auto& [spectral, phase, damping, removes_nyquist, field_delay] = all;
    (*this)(spectral, phase, damping, removes_nyquist, field_delay);
  }
  void visit(Rescale& all) {
    auto& [along, factor, variance] = all;
    (*this)(along, factor, variance);
  }
  void visit(std::pair<MeanField, FieldGrid>& all) {
    auto& [contact, pair, poisson] = all.first;
    (*this)(contact, pair, poisson, all.second);
  }
  void visit(Scheme& all) {
    auto& [timeline, half_kick, body, after_opening, field] = all;
    (*this)(timeline, half_kick, body, after_opening, field);
  }
  void visit(FactoredProbes::Term& all) {
    auto& [probe, weight, column] = all;
    (*this)(probe, weight, column);
  }
  void visit(FactoredProbes& all) {
    auto& [count, integrands, terms, routine, routine_integrands, routine_terms, stride] = all;
    (*this)(count, integrands, terms, routine, routine_integrands, routine_terms, stride);
  }
  void visit(Compile& order) {
    auto& [grid, scheme, probes, precision, own_field_solver, has_a_kick] = order.problem;
    (*this)(order.state, order.propagator, order.alternates, grid, scheme, probes, precision,
            has_a_kick);
  }
  void visit(Fill& order) { (*this)(order.state, order.w, order.factor); }
  void visit(FillFromModes& order) { (*this)(order.state, order.modes.re, order.modes.im); }

  bool is_reading_ = false;
  std::string_view unread_;
  std::size_t next_expression_ = 0;
};

}  // namespace

std::string encode(Order order) {
  Archive members;
  members(order);
  Tape tape(members.expressions);
  std::vector<Node> nodes(tape.entries.size());
  std::ranges::transform(tape.entries, nodes.begin(), node_of);
  Archive head;
  head(nodes, tape.outputs);
  return head.written + members.written;
}

Order decode(std::string_view message) {
  Archive archive(message);
  std::vector<Node> nodes;
  std::vector<std::size_t> outputs;
  archive(nodes, outputs);
  std::vector<Expression> entries;
  entries.reserve(nodes.size());
  for (const Node& node : nodes) entries.push_back(expression_of(node, entries));
  for (const std::size_t place : outputs) archive.expressions.push_back(entries.at(place));
  Order order;
  archive(order);
  return order;
}

}  // namespace wigner::orders
