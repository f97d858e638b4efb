#include "propagators/device/kernel_cache.hpp"

#include <fstream>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

namespace fs = std::filesystem;

TEST_CASE("the kernel cache") {
  const ScratchDirectory scratch;
  fs::path directory = scratch.path() / "cache";
  int compiled = 0;
  const auto fetch = [&](const std::string& key) {
    const std::string binary = gpu::KernelCache(directory).fetch(key, [&] {
      ++compiled;
      return "binary of " + key + '\0';
    });
    CHECK(binary == "binary of " + key + '\0');
  };
  fetch("a");
  const fs::path entry = fs::directory_iterator(directory)->path();

  SECTION("compiles each key once") {
    for (const char* key : {"a", "b", "a", "b"}) fetch(key);
    CHECK(compiled == 2);
  }
  SECTION("replaces an entry that is cut short") {
    fs::resize_file(entry, fs::file_size(entry) * GENERATE(0, 1, 9) / 10);
    fetch("a");
    fetch("a");
    CHECK(compiled == 2);
  }
  SECTION("replaces an entry with a changed byte") {
    std::fstream(entry, std::ios::in | std::ios::out).seekp(-3, std::ios::end).put('?');
    fetch("a");
    fetch("a");
    CHECK(compiled == 2);
  }
  SECTION("only costs time if it cannot be written, or has no place") {
    directory = GENERATE(true, false) ? entry / "under a file" : "";
    fetch("a");
    fetch("a");
    CHECK(compiled == 3);
  }
}

}  // namespace
}  // namespace wigner::testing
