#include "runtime/container.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "linalg/products.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

static_assert(std::endian::native == std::endian::little, "model files are little-endian");

// The first byte is not ASCII and the line ends differ, so a transfer as text shows.
constexpr std::string_view kMagic = "\x89LFM\r\n\x1a\n";
constexpr std::size_t kSizeAt = 12, kHeaderBytes = 20;
constexpr std::uint8_t kMatrix = 1, kText = 2;

template <class T>
void append(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string_view take(std::string_view& rest, std::uint64_t size) {
  if (size > rest.size()) throw BadModel("the model file is damaged: an entry runs past its end");
  const std::string_view taken = rest.substr(0, std::size_t(size));
  rest.remove_prefix(taken.size());
  return taken;
}

template <class T>
T take(std::string_view& rest) {
  T value;
  std::memcpy(&value, take(rest, sizeof value).data(), sizeof value);
  return value;
}

// Returns the entries, between the header and the checksum.
std::string_view checked_body(std::string_view bytes) {
  if (bytes.empty()) throw BadModel("the model file is empty");
  if (bytes.size() > kMaxFileBytes)
    throw BadModel("the file is larger than 1 GiB, the limit for a model");
  if (!kMagic.starts_with(bytes.substr(0, kMagic.size())))
    throw BadModel("this is not a latentfit model file");
  if (bytes.size() < kHeaderBytes + 4) throw BadModel("the model file is truncated");
  std::string_view rest = bytes.substr(kMagic.size());
  const auto version = take<std::uint32_t>(rest);
  if (version > kFormatVersion) {
    throw BadModel(joined("the model file has format ", version,
                          ", and this latentfit reads up to ", kFormatVersion,
                          ": upgrade latentfit"));
  }
  if (const auto size = take<std::uint64_t>(rest); size != bytes.size()) {
    throw BadModel(joined("the model file is ", size > bytes.size() ? "truncated" : "damaged",
                          ": it has ", bytes.size(), " bytes and should have ", size));
  }
  const std::string_view body = take(rest, rest.size() - 4);
  if (version == 0 || take<std::uint32_t>(rest) != checksum(bytes.substr(0, bytes.size() - 4))) {
    throw BadModel("the model file is damaged: its checksum does not match");
  }
  return body;
}

}  // namespace

std::uint32_t checksum(std::string_view bytes) {
  static constexpr auto table = [] {
    std::array<std::uint32_t, 256> remainders{};
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t r = byte;
      for (int bit = 0; bit < 8; ++bit) r = r & 1 ? 0xedb88320 ^ (r >> 1) : r >> 1;
      remainders[byte] = r;
    }
    return remainders;
  }();
  std::uint32_t sum = 0xffffffff;
  for (const char byte : bytes) sum = table[(sum ^ std::uint8_t(byte)) & 0xff] ^ (sum >> 8);
  return ~sum;
}

ContainerWriter::ContainerWriter() : bytes_(kMagic) {
  append(bytes_, kFormatVersion);
  append(bytes_, std::uint64_t{0});
}

void ContainerWriter::begin(std::string_view name, std::uint8_t type, std::uint64_t rows,
                            std::uint64_t cols) {
  append(bytes_, std::uint32_t(name.size()));
  bytes_ += name;
  append(bytes_, type);
  append(bytes_, rows);
  append(bytes_, cols);
}

void ContainerWriter::add(std::string_view name, const Source& matrix) {
  begin(name, kMatrix, std::uint64_t(matrix.rows), std::uint64_t(matrix.cols));
  for (Index i = 0; i < matrix.rows && matrix.cols > 0; ++i) {
    bytes_.append(reinterpret_cast<const char*>(matrix.row(i)),
                  std::size_t(matrix.cols) * sizeof(double));
  }
}

void ContainerWriter::add(std::string_view name, std::string_view text) {
  begin(name, kText, 1, text.size());
  bytes_ += text;
}

std::string ContainerWriter::finish() && {
  const std::uint64_t size = bytes_.size() + 4;
  if (size > kMaxFileBytes) refuse("the model would take ", size, " bytes, and the limit is 1 GiB");
  std::memcpy(bytes_.data() + kSizeAt, &size, sizeof size);
  append(bytes_, checksum(bytes_));
  return std::move(bytes_);
}

ContainerReader::ContainerReader(std::string_view bytes) {
  for (std::string_view rest = checked_body(bytes); !rest.empty();) {
    const std::string name(take(rest, take<std::uint32_t>(rest)));
    const auto type = take<std::uint8_t>(rest);
    const auto rows = take<std::uint64_t>(rest), cols = take<std::uint64_t>(rest);
    bool added = false;
    if (type == kText && rows == 1) {
      added = texts.emplace(name, take(rest, cols)).second;
    } else if (type == kMatrix && rows <= 1'000'000 && cols <= kMaxFileBytes &&
               (cols > 0 || rows <= 1)) {
      const char* data = take(rest, rows * cols * sizeof(double)).data();
      added = matrices_.emplace(name, Entry{Index(rows), Index(cols), data}).second;
    }
    if (!added)
      throw BadModel("the model file is damaged: an entry is repeated or of no known kind");
  }
}

Matrix ContainerReader::matrix(const std::string& name) const {
  const auto found = matrices_.find(name);
  if (found == matrices_.end()) throw BadModel("the model file is damaged: it lacks " + name);
  const auto [rows, cols, data] = found->second;
  Matrix result(rows, cols);
  const std::size_t row_bytes = std::size_t(cols) * sizeof(double);
  for (Index i = 0; i < rows; ++i)
    std::memcpy(result.row(i), data + std::size_t(i) * row_bytes, row_bytes);
  return result;
}

}  // namespace latentfit
