#pragma once

// What the writer and the reader of HDF5 files share.

#include <hdf5.h>

#include <string>
#include <utility>
#include <vector>

#include "core/grid.hpp"

namespace wigner::hdf5 {

class Handle {
 public:
  Handle(hid_t id, herr_t (*closer)(hid_t)) : id_(id), closer_(closer) {}
  Handle(Handle&& other) noexcept
      : id_(std::exchange(other.id_, H5I_INVALID_HID)), closer_(other.closer_) {}
  ~Handle() { close(); }

  operator hid_t() const { return id_; }  // NOLINT(*-explicit-*): it stands for the identifier

  /// What holds data is closed by this, since closing writes and so can fail.
  herr_t close() { return id_ < 0 ? 0 : closer_(std::exchange(id_, H5I_INVALID_HID)); }

 private:
  hid_t id_;
  herr_t (*closer_)(hid_t);
};

/// Part of an array that starts at `start`, spans the whole of any further dimensions, and holds at
/// most this many values.
struct Block {
  Block(const std::vector<Index>& shape, const std::vector<Index>& start, std::size_t values);

  [[nodiscard]] herr_t select_in(hid_t space) const;
  [[nodiscard]] hid_t make_space() const;

  std::vector<hsize_t> offset;
  std::vector<hsize_t> size;
};

/// Comes before a thread's other calls. It keeps HDF5 from printing errors by itself.
herr_t start_library();

/// The innermost cause on HDF5's error stack. If that quotes the system's error, only that.
std::string last_error();

}  // namespace wigner::hdf5
