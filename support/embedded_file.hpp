#pragma once

namespace wigner {

/// A text file that the build puts into the program, under its path in the source tree.
struct EmbeddedFile {
  const char* path;
  const char* text;
};

}  // namespace wigner
