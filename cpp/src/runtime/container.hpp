// The bytes of a model file: named matrices and texts, with a version and a checksum. The layout is
// in docs/model-format.md.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "support/matrix.hpp"

namespace latentfit {

inline constexpr std::uint32_t kFormatVersion = 1;
inline constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30;

// The bytes are not a model that this version can read.
struct BadModel : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

class ContainerWriter {
 public:
  ContainerWriter();
  void add(std::string_view name, const Source& matrix);
  void add(std::string_view name, std::string_view text);
  // Throws std::invalid_argument if the file would be too large to read.
  std::string finish() &&;

 private:
  void begin(std::string_view name, std::uint8_t type, std::uint64_t rows, std::uint64_t cols);

  std::string bytes_;
};

// Everything here throws BadModel. The bytes must outlive the reader.
class ContainerReader {
 public:
  explicit ContainerReader(std::string_view bytes);

  bool has(const std::string& name) const { return matrices_.contains(name); }
  Matrix matrix(const std::string& name) const;

  std::map<std::string, std::string, std::less<>> texts;

 private:
  struct Entry {
    Index rows, cols;
    const char* data;
  };
  std::map<std::string, Entry> matrices_;
};

// CRC-32, as zlib computes it.
std::uint32_t checksum(std::string_view bytes);

}  // namespace latentfit
