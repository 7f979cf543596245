#pragma once

#include <array>
#include <filesystem>

// What a file's name says of how it is stored.
namespace ada {

// What may follow a name, for a file that is read as if it had no such ending.
inline constexpr std::array readable_endings{"", ".gz", ".zst"};

// Whether its name ends in .gz or .zst.
bool is_compressed(const std::filesystem::path& file);
// Its file name without that ending.
std::filesystem::path uncompressed_name(const std::filesystem::path& file);

// Its file name without the endings of any archiver or compressor, also of those that ada-pa cannot undo.
std::filesystem::path unpacked_name(const std::filesystem::path& file);

}  // namespace ada
