#include "propagators/device/cuda/toolkit_library.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <vector>

namespace wigner::gpu {
namespace {

namespace fs = std::filesystem;

void* open_library(const fs::path& path) { return ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL); }

std::vector<fs::path> toolkit_directories() {
  std::vector<fs::path> directories;
  for (const char* const variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"}) {
    const char* const root = std::getenv(variable);
    if (root == nullptr || !fs::path(root).is_absolute()) continue;
    directories.insert(directories.end(), {fs::path(root) / "lib64", fs::path(root) / "lib"});
  }
  directories.insert(directories.end(), {WIGNER_TOOLKIT_OF_THE_BUILD, "/usr/local/cuda/lib64"});
  return directories;
}

}  // namespace

ToolkitLibrary::ToolkitLibrary(std::string file_name)
    : file_name_(std::move(file_name)), handle_(open_library(file_name_)) {
  if (handle_ != nullptr) return;
  const char* const cause = ::dlerror();
  const std::string first_cause = cause != nullptr ? cause : file_name_;
  for (const fs::path& directory : toolkit_directories()) {
    handle_ = open_library(directory / file_name_);
    directory_ = directory;
    if (handle_ != nullptr) return;
  }
  throw MissingLibrary(fmt::format(
      "a library of CUDA {} is missing ({}; install that toolkit, or set CUDA_HOME to it)",
      CUDART_VERSION / 1000, first_cause));
}

ToolkitLibrary::Symbol ToolkitLibrary::operator[](const char* function) const {
  if (void* const address = ::dlsym(handle_, function)) return {address};
  throw MissingLibrary(fmt::format("{} has no {} (update the CUDA Toolkit)", file_name_, function));
}

void ToolkitLibrary::load_neighbour(const std::string& file_name) const {
  // If this fails, the library that needs it says so when it does.
  if (!directory_.empty()) open_library(directory_ / file_name);
}

}  // namespace wigner::gpu
