#pragma once

// The files that a run reads, which it knows by their content. Every fault is a KeyError.

#include "input/config.hpp"

namespace wigner {

/// Lets the stored states of a config be read, unless they already can. One that is a checkpoint
/// then stands for the state at its time. It notes any whose time is not that of the start.
void open_initial_files(config::Config& config);

/// Gives each stored state its checksum, unless its file is gone or it has one.
void take_checksums(Description& description);

/// Writes a copy of the tables, if there are any.
void store_tables(const Description& description, const std::filesystem::path& path);

/// For the attribute `inputs`, once the checksums are taken.
std::string list_of_inputs(Description description);

/// That of a key, in such a list.
std::optional<std::string> checksum_in(const std::string& inputs, const std::string& key);

/// For resuming a run with this config and these `inputs`, which an older one lacks. Where a file
/// cannot be compared, the config gets a note and keeps the stored path.
void require_same_inputs(config::Config& config, const config::Config& stored,
                         const std::string& stored_inputs);

}  // namespace wigner
