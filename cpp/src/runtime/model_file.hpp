// A Calibration to and from the bytes of a model file, and those to and from disk.
#pragma once

#include <filesystem>

#include "runtime/calibration.hpp"
#include "runtime/container.hpp"

namespace latentfit {

std::string to_bytes(const Calibration& calibration);

// Throws BadModel, also if the file's check spectra do not give the results that it records.
std::shared_ptr<Calibration> from_bytes(std::string_view bytes);

// These throw std::system_error if the system refuses. A failed save leaves an earlier file whole.
void save_model(const Calibration& calibration, const std::filesystem::path& path);
std::shared_ptr<Calibration> load_model(const std::filesystem::path& path);

}  // namespace latentfit
