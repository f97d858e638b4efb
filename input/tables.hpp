#pragma once

// The files under [tables].

#include "input/document.hpp"
#include "physics/description.hpp"

namespace wigner::config {

/// In a run's directory, with a variable for each of its tables.
inline constexpr std::string_view stored_tables_name = "stored_tables.h5";

/// Points that rise, and values with the last argument fastest.
struct TableData {
  std::vector<std::vector<double>> points;
  std::vector<double> values;
};

/// From `copies` if that is not empty, and else from their own files, whose paths start from
/// `folder`. Every fault is a KeyError.
std::vector<TableFile> read_tables(Document& document, const std::filesystem::path& folder,
                                   const std::filesystem::path& copies);

/// Two columns, by their names or their numbers from 1, or the only two. Throws a ReadError.
TableData parse_text_table(std::string_view text, const std::vector<Scalar>& columns);

}  // namespace wigner::config
