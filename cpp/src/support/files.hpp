// Whole files. Failures are std::filesystem::filesystem_error.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace latentfit {

std::string read_file(const std::filesystem::path& path);

// Writes a new file beside `path`, flushes it to the disk, and only then renames it.
void replace_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace latentfit
