// Chooses a kernel table at run time. This file is built for the baseline instruction set.
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <stdexcept>

#include "kernels/kernels.hpp"

#if defined(LF_X86) && defined(_MSC_VER)
#include <intrin.h>
#endif

namespace latentfit {

namespace baseline {
extern const Kernels table;
}
#if defined(LF_X86)
namespace avx2 {
extern const Kernels table;
}
namespace avx512 {
extern const Kernels table;
}
#endif

namespace {

std::vector<const Kernels*> runnable() {
  std::vector<const Kernels*> tables{&baseline::table};
#if defined(LF_X86)
#if defined(_MSC_VER)
  int basic[4], extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  const auto has = [](int bits, int bit) { return (unsigned(bits) >> bit & 1u) != 0; };
  const auto saved_by_system = has(basic[2], 27) ? _xgetbv(0) : 0;
  const bool has_avx2 = (saved_by_system & 0x6) == 0x6 && has(basic[2], 12) && has(extended[1], 5);
  const bool has_avx512 = (saved_by_system & 0xe6) == 0xe6 && has(extended[1], 16) &&
                          has(extended[1], 17) && has(extended[1], 31);
#else
  __builtin_cpu_init();
  const bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vl");
#endif
  if (has_avx2) tables.push_back(&avx2::table);
  if (has_avx2 && has_avx512) tables.push_back(&avx512::table);
#endif
  return tables;
}

const Kernels& choose() {
  const auto tables = runnable();
  const char* asked = std::getenv("LATENTFIT_ISA");
  if (!asked || !*asked) return *tables.back();
  std::string name = asked, choices;
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return char(std::tolower(c)); });
  for (const Kernels* table : tables) {
    if (name == table->name) return *table;
    choices += (choices.empty() ? "" : ", ") + std::string(table->name);
  }
  throw std::invalid_argument("LATENTFIT_ISA is '" + std::string(asked) +
                              "', but this CPU and build offer only: " + choices);
}

}  // namespace

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

std::vector<std::string> available_instruction_sets() {
  std::vector<std::string> names;
  for (const Kernels* table : runnable()) names.emplace_back(table->name);
  return names;
}

}  // namespace latentfit
