#pragma once

#include <filesystem>

#include "support/errors.hpp"

namespace wigner::gpu {

/// Its message is a clause, with the remedy.
class MissingLibrary : public RunError {
 public:
  using RunError::RunError;
};

/// A shared library of the CUDA Toolkit. It is loaded and not linked, so that the program starts
/// where there is none, and it stays loaded until the program ends.
class ToolkitLibrary {
 public:
  /// Converts to a pointer to whichever function it initialises.
  struct Symbol {
    void* address;

    template <class Function>
    operator Function*() const {  // NOLINT(*-explicit-*)
      return reinterpret_cast<Function*>(address);
    }
  };

  /// Looks for the file where the system does, and then where toolkits usually are.
  /// This and the next throw MissingLibrary.
  explicit ToolkitLibrary(std::string file_name);

  [[nodiscard]] Symbol operator[](const char* function) const;

  /// Loads a library that this one will ask for by name, if that lies in the same directory.
  void load_neighbour(const std::string& file_name) const;

 private:
  std::string file_name_;
  void* handle_ = nullptr;
  std::filesystem::path directory_;  ///< Empty if the system has found it.
};

}  // namespace wigner::gpu
