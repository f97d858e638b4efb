#include "outputs/state_writer.hpp"

#include <numeric>

#include "outputs/run_directory.hpp"
#include "outputs/snapshot_reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

/// Cell j holds j + offset.
class CountingCells final : public StoredCells {
 public:
  double offset = 0;
  int buffers = 0;
  int most_buffers = 0;

  [[nodiscard]] Precision precision() const override { return Precision::float64; }
  [[nodiscard]] double unit() const override { return 1; }

  HostMemory allocate_on_host(std::size_t bytes) override {
    if (buffers == most_buffers) throw std::bad_alloc();
    ++buffers;
    return {::operator new(bytes), [](void* memory) { ::operator delete(memory); }};
  }

  void copy_out(Index first_cell, Index count, void* destination) override {
    auto* const values = static_cast<double*>(destination);
    std::iota(values, values + count, static_cast<double>(first_cell) + offset);
  }
};

TEST_CASE("snapshots hold the state of their own time, in bounded memory") {
  const ScratchDirectory scratch;
  const Grid grid = description_with(on_points({{24, 8, 9, 10}})).grid;
  const Index slab_cells = grid.cells() / 24;
  const int spare_slabs = GENERATE(0, 5, 1000);
  const RunDirectory directory(scratch.path());
  CountingCells cells;
  cells.most_buffers = GENERATE(1, 1000);
  const Provenance provenance;
  BackgroundWriter writer;
  StateWriter states(writer, provenance, grid,
                     static_cast<double>(spare_slabs * slab_cells) * sizeof(double));
  for (const int snapshot : {0, 1, 2}) {
    cells.offset = 0.25 * snapshot;
    states.write(directory.snapshot(snapshot), snapshot, cells,
                 snapshot < 2 ? Stepping::goes_on : Stepping::has_ended);
    states.file().publish();
  }
  writer.wait_until_idle();
  writer.rethrow_error();
  CHECK(cells.buffers <= std::clamp(spare_slabs, 2, 24));

  for (const int snapshot : {0, 1, 2}) {
    SnapshotReader reader(directory.snapshot(snapshot), "path");
    for (Index x = 0; x < 24; ++x) {
      std::vector<double> slab(slab_cells);
      std::vector<double> expected(slab_cells);
      reader.read_slab(x, slab);
      std::iota(expected.begin(), expected.end(),
                static_cast<double>(x * slab_cells) + 0.25 * snapshot);
      CHECK((slab == expected));
    }
  }
}

}  // namespace
}  // namespace wigner::testing
