#include "outputs/background_writer.hpp"

#include <atomic>
#include <future>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

TEST_CASE("the background writer runs all jobs in order before it goes") {
  std::vector<int> done;
  {
    BackgroundWriter writer;
    for (int job = 0; job < 100; ++job) writer.submit([&done, job] { done.push_back(job); });
  }
  std::vector<int> expected(100);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(done == expected);
}

TEST_CASE("the background writer takes many small jobs while one runs, but no second large one") {
  std::promise<void> release;
  std::atomic<bool> first_is_done = false;
  BackgroundWriter writer;
  constexpr std::size_t large = BackgroundWriter::most_queued_bytes * 2 / 3;
  writer.submit(
      [&] {
        release.get_future().wait();
        first_is_done = true;
      },
      large);
  for (int job = 0; job < 1000; ++job) writer.submit([] {}, 100);
  CHECK_FALSE(first_is_done);
  release.set_value();
  writer.submit([] {}, large);
  CHECK(first_is_done);
}

TEST_CASE("the background writer reports the first error once, and goes on") {
  BackgroundWriter writer;
  bool went_on = false;
  writer.submit([] { throw std::runtime_error("first"); });
  writer.submit([] { throw std::runtime_error("second"); });
  writer.submit([&] { went_on = true; });
  writer.wait_until_idle();
  CHECK(went_on);
  CHECK(message_of<std::runtime_error>([&] { writer.rethrow_error(); }) == "first");
  CHECK_NOTHROW(writer.rethrow_error());
  CHECK(writer.has_failed());
}

}  // namespace
}  // namespace wigner::testing
