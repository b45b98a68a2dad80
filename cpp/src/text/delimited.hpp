// Converts the regular lines of a delimited table, on all threads.
//
// Regular means: plain numbers or empty cells where numbers are wanted, and quotes only around
// whole cells that hold no quote or line break. Anything else is reported, never interpreted: the
// caller has a slower reader that knows the other notations and names the bad cell.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "support/views.hpp"

namespace latentfit::text {

struct Format {
  char separator = ',', decimal = '.';
  // For each column of the table: its column among the numbers and among the texts, or -1.
  std::vector<Index> number_of, text_of;
  Index least = 0;  // a row must have this many cells
};

struct Lines {
  std::vector<std::string_view> texts;  // without their line ends
  std::vector<Index> numbers;
  Index next = 0;  // the number of the line that follows the text
};

// False unless the cell is a plain number, or is empty, "NaN" or "NA", which give NaN.
bool parse_cell(std::string_view cell, char decimal, double& value);

// The lines numbered above `after` that hold more than separators and spaces. The text starts at
// line `first`.
Lines find_lines(std::string_view text, char separator, Index first, Index after);

// Fills a row of `numbers` and of the row-major `texts` for each line; cells that a short line
// lacks are left as they are. Numbers are correctly rounded. False if a line is not regular.
bool parse_lines(std::span<const std::string_view> lines, const Format& format, Span numbers,
                 std::span<std::string_view> texts);

}  // namespace latentfit::text
