// Misuse is a std::invalid_argument whose message names the offending values.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>

namespace latentfit {

// The parts as text, whatever the host program's locale.
template <class... Parts>
std::string joined(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(8);
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw std::invalid_argument(joined(parts...));
}

}  // namespace latentfit
