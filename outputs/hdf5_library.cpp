#include "outputs/hdf5_library.hpp"

#include <algorithm>
#include <charconv>
#include <system_error>

namespace wigner::hdf5 {

Block::Block(const std::vector<Index>& shape, const std::vector<Index>& start, std::size_t values)
    : offset(start.begin(), start.end()), size(shape.begin(), shape.end()) {
  offset.resize(shape.size());
  hsize_t length = values;
  for (std::size_t i = start.size(); i < shape.size(); ++i) length /= size[i];
  std::fill_n(size.begin(), start.size(), 1);
  size[start.size() - 1] = length;
}

herr_t Block::select_in(hid_t space) const {
  return H5Sselect_hyperslab(space, H5S_SELECT_SET, offset.data(), nullptr, size.data(), nullptr);
}

hid_t Block::make_space() const {
  return H5Screate_simple(static_cast<int>(size.size()), size.data(), nullptr);
}

herr_t start_library() {
  // At exit, HDF5 would try again to close a file that a full disk has failed, and crash.
  // The call is refused, harmlessly, every time but the first.
  H5dont_atexit();
  return H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

std::string last_error() {
  std::string cause = "HDF5 gives no reason";
  const H5E_walk2_t keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);

  constexpr std::string_view marker = "errno = ";
  const std::size_t position = cause.find(marker);
  int number = 0;
  if (position != std::string::npos) {
    std::from_chars(cause.data() + position + marker.size(), cause.data() + cause.size(), number);
  }
  return number == 0 ? cause : std::generic_category().message(number);
}

}  // namespace wigner::hdf5
