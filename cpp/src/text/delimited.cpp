#include "text/delimited.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "support/threads.hpp"

namespace latentfit::text {
namespace {

// These powers and integers up to 2^53 are exact, so one product or quotient is correctly rounded.
constexpr double kPowers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
constexpr std::uint64_t kShifts[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
constexpr std::uint64_t kLargestExact = std::uint64_t(1) << 53;
constexpr Index kDigitsWithoutOverflow = 19, kMostDigits = 48, kMostExponentDigits = 4;
constexpr Index kCellsPerTask = 8192;
constexpr double kWorkPerCell = 40;

LF_INLINE const char* add_digits(const char* at, const char* end, std::uint64_t& digits) {
  for (; at < end && unsigned(*at - '0') < 10; ++at) digits = 10 * digits + unsigned(*at - '0');
  return at;
}

// The same, with up to eight digits taken as the bytes of one word, and so without branches.
LF_INLINE const char* add_many_digits(const char* at, const char* end, std::uint64_t& digits) {
  if (std::endian::native != std::endian::little || end - at < 8) {
    return add_digits(at, end, digits);
  }
  std::uint64_t word;
  std::memcpy(&word, at, 8);
  word ^= 0x3030303030303030;
  // A byte's top bit marks a value above 9. Carries spoil only the bytes after the first such.
  const std::uint64_t marks = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
  // The sentinel spares a branch for the case of no mark.
  const unsigned count = unsigned(std::countr_zero(marks >> 7 | std::uint64_t(1) << 63) + 1) / 8;
  if (count == 0) return at;
  word <<= 64 - 8 * count;
  word = (10 * word + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (100 * word + (word >> 16)) & 0x0000FFFF0000FFFF;
  digits = digits * kShifts[count] + ((10000 * word + (word >> 32)) & 0xFFFFFFFF);
  return add_digits(at + count, end, digits);
}

// The digits of `mantissa`, less its decimal mark, times 10^scale. False if out of range.
bool convert(std::string_view mantissa, char decimal, Index scale, double& value) {
  char text[kMostDigits + 16] = {};
  char* end = std::remove_copy(mantissa.begin(), mantissa.end(), text, decimal);
  *end++ = 'e';
  end = std::to_chars(end, end + 8, scale).ptr;
#if defined(__cpp_lib_to_chars)
  return std::from_chars(text, end, value).ec == std::errc();
#else
  // Apple's library lacks from_chars for doubles. Without a decimal mark, no locale bears on this.
  value = std::strtod(text, nullptr);
  return std::isfinite(value);
#endif
}

// Reads the number that starts at `at`, and returns its end; null if there is none.
LF_INLINE const char* read_number(const char* at, const char* end, char decimal, double& value) {
  double sign = 1;
  if (at < end && (*at == '-' || *at == '+')) sign = *at++ == '-' ? -1 : 1;
  const char* const start = at;
  std::uint64_t digits = 0;
  at = add_digits(at, end, digits);
  Index count = at - start, scale = 0;
  if (at < end && *at == decimal) {
    const char* const fraction = at + 1;
    at = add_many_digits(fraction, end, digits);
    scale = fraction - at;
    count -= scale;
  }
  if (count == 0 || count > kMostDigits) return nullptr;
  const std::string_view mantissa(start, std::size_t(at - start));
  if (at < end && (*at == 'e' || *at == 'E')) {
    const bool small = ++at < end && *at == '-';
    const char* const first = at + (small || (at < end && *at == '+'));
    std::uint64_t exponent = 0;
    at = add_digits(first, end, exponent);
    if (at == first || at - first > kMostExponentDigits) return nullptr;
    scale += small ? -Index(exponent) : Index(exponent);
  }
  double size;
  if (count <= kDigitsWithoutOverflow && digits <= kLargestExact &&
      std::abs(scale) < std::ssize(kPowers)) {
    const auto exact = double(std::int64_t(digits));
    size = scale <= 0 ? exact / kPowers[-scale] : exact * kPowers[scale];
  } else if (!convert(mantissa, decimal, scale, size)) {
    return nullptr;
  }
  value = sign * size;
  return at;
}

// Finds the cell that starts at `at`, less its spaces and quotes. Returns its separator or the
// line's end; null if it is not regular.
const char* read_cell(const char* at, const char* end, char separator, std::string_view& cell) {
  while (at < end && *at == ' ') ++at;
  const bool quoted = at < end && *at == '"';
  const char* const start = at += quoted;
  while (at < end && *at != '"' && *at != '\r' && (quoted || *at != separator)) ++at;
  cell = {start, std::size_t(at - start)};
  while (cell.ends_with(' ')) cell.remove_suffix(1);
  if (quoted && (at == end || *at++ != '"')) return nullptr;
  return at == end || *at == separator ? at : nullptr;
}

bool parse_line(std::string_view line, const Format& format, double* numbers,
                std::string_view* texts) {
  const char *at = line.data(), *const end = at + line.size();
  const char separator = format.separator, decimal = format.decimal;
  const std::size_t width = format.number_of.size();
  bool filled = false;
  for (std::size_t j = 0;; ++j) {
    const Index number = j < width ? format.number_of[j] : -1;
    const char* stop = nullptr;
    if (number >= 0 && separator != decimal) stop = read_number(at, end, decimal, numbers[number]);
    if (stop && (stop == end || *stop == separator)) {
      filled = true;
    } else {
      std::string_view cell;
      stop = read_cell(at, end, separator, cell);
      if (!stop || (j >= width && !cell.empty())) return false;
      if (number >= 0 && !parse_cell(cell, decimal, numbers[number])) return false;
      if (j < width && format.text_of[j] >= 0) texts[format.text_of[j]] = cell;
      filled |= !cell.empty();
    }
    if (stop == end) return filled && Index(j) + 1 >= format.least;
    at = stop + 1;
  }
}

}  // namespace

bool parse_cell(std::string_view cell, char decimal, double& value) {
  value = std::numeric_limits<double>::quiet_NaN();
  if (cell.empty() || cell == "NaN" || cell == "nan" || cell == "NA") return true;
  const char* end = cell.data() + cell.size();
  return read_number(cell.data(), end, decimal, value) == end;
}

Lines find_lines(std::string_view text, char separator, Index first, Index after) {
  Lines lines;
  const char blank[] = {' ', separator, '\0'};
  for (lines.next = first; !text.empty(); ++lines.next) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    // A lone carriage return also ends a line, so one that holds it must be seen to be irregular.
    const bool skipped = lines.next <= after && line.find('\r') == line.npos;
    if (skipped || line.find_first_not_of(blank) == line.npos) continue;
    lines.texts.push_back(line);
    lines.numbers.push_back(lines.next);
  }
  return lines;
}

bool parse_lines(std::span<const std::string_view> lines, const Format& format, Span numbers,
                 std::span<std::string_view> texts) {
  if (lines.empty()) return true;
  const Index count = std::ssize(lines), width = std::ssize(format.number_of);
  const Index text_columns = std::ssize(texts) / count;
  std::atomic<bool> regular{true};
  // Long runs of rows let the threads touch fresh memory in different pages.
  const Index step = std::max(ceil_div(kCellsPerTask, width), ceil_div(count, num_threads()));
  parallel_ranges(count, step, kWorkPerCell * double(count * width), [&](Index first, Index size) {
    for (Index i = first; i < first + size && regular; ++i) {
      if (!parse_line(lines[std::size_t(i)], format, numbers.row(i),
                      texts.data() + i * text_columns)) {
        regular = false;
      }
    }
  });
  return regular;
}

}  // namespace latentfit::text
