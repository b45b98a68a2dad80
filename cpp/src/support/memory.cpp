#include "support/memory.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <map>
#include <mutex>
#include <new>
#include <optional>
#include <string>

#if defined(__linux__)
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace latentfit {
namespace {

constexpr double kUnlimited = std::numeric_limits<double>::infinity();

class Exhausted : public std::bad_alloc {
 public:
  explicit Exhausted(double bytes) {
    std::snprintf(text_, sizeof text_, "there is not enough memory for another %.0f MB",
                  std::max(1.0, bytes / 1e6));
  }
  const char* what() const noexcept override { return text_; }

 private:
  char text_[96];
};

// The number after `key` at the start of a line. A limit of "max" is no number.
std::optional<double> number_in(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const char* start = line.c_str() + key.size();
    char* end = nullptr;
    const auto value = std::strtoull(start, &end, 10);
    if (end != start) return double(value);
  }
  return std::nullopt;
}

// What one control group has left. Its cache of files counts, since the kernel gives that up.
double spare_in_group(const std::string& folder, bool unified, double swap) {
  const auto left = [&](const char* limit, const char* used) {
    const auto most = number_in(folder + limit);
    return most && *most < 1e18 ? *most - number_in(folder + used).value_or(0) : kUnlimited;
  };
  const double memory = unified ? left("/memory.max", "/memory.current")
                                : left("/memory.limit_in_bytes", "/memory.usage_in_bytes");
  if (memory == kUnlimited) return memory;
  const double with_swap =
      unified ? memory + left("/memory.swap.max", "/memory.swap.current")
              : left("/memory.memsw.limit_in_bytes", "/memory.memsw.usage_in_bytes");
  const std::string counts = folder + "/memory.stat", total = unified ? "" : "total_";
  return std::min(memory + swap, with_swap) +
         number_in(counts, total + "active_file ").value_or(0) +
         number_in(counts, total + "inactive_file ").value_or(0);
}

#if defined(__linux__)

// Blocks of this size are in the ledger. Smaller ones are taken to be written at once.
constexpr std::size_t kLarge = std::size_t{1} << 20;
// A thread asks the ledger each time it has allocated this much, and so much is kept free.
constexpr double kInstalment = 16 << 20;

std::uintptr_t page_size() { return std::uintptr_t(sysconf(_SC_PAGESIZE)); }

// The bytes of a block that have no page yet.
double unwritten(void* memory, std::size_t bytes) {
  const std::uintptr_t page = page_size(), start = reinterpret_cast<std::uintptr_t>(memory);
  unsigned char resident[4096];
  double pages = 0;
  for (auto at = start - start % page; at + page <= start + bytes; at += sizeof resident * page) {
    const auto count = std::min<std::size_t>(sizeof resident, (start + bytes - at) / page);
    if (mincore(reinterpret_cast<void*>(at), count * page, resident) != 0) break;
    pages += double(std::count_if(resident, resident + count, [](int bits) { return ~bits & 1; }));
  }
  return pages * double(page);
}

struct Ledger {
  // Whether there is room for `bytes` more. Measuring takes a tenth of a millisecond, so a recent
  // measurement serves until half of what it found has been asked for.
  bool admits(double bytes) {
    const auto now = std::chrono::steady_clock::now();
    if (now < expiry && bytes <= allowance) {
      allowance -= bytes;
      return true;
    }
    const double spare = spare_memory() - kInstalment - bytes;
    double room = spare;
    for (const auto& [memory, size] : blocks) room -= double(size);
    if (room < 0 && spare >= 0) {
      room = spare;
      for (const auto& [memory, size] : blocks) room -= unwritten(memory, size);
    }
    allowance = room / 2;
    expiry = now + std::chrono::milliseconds(50);
    return room >= 0;
  }

  std::mutex mutex;
  std::map<void*, std::size_t> blocks;
  double allowance = 0;
  std::chrono::steady_clock::time_point expiry;
};

// Never destroyed, since a static object may hold a block.
Ledger& ledger() {
  static Ledger* const only = new Ledger;
  return *only;
}

void lock() { ledger().mutex.lock(); }
void unlock() { ledger().mutex.unlock(); }
// A child must not inherit the lock from a thread that it lacks.
[[maybe_unused]] const int fork_handler = pthread_atfork(lock, unlock, unlock);

// Enters a block that malloc has granted, or throws.
void account_for(void* memory, std::size_t bytes) {
  thread_local double unreported = 0;
  if (bytes < kLarge && (unreported += double(bytes)) < kInstalment) return;
  {
    const std::lock_guard guard(ledger().mutex);
    if (bytes < kLarge) unreported = 0;
    const double asked = bytes < kLarge ? kInstalment : double(bytes);
    if (!ledger().admits(asked)) throw Exhausted(asked);
    if (bytes >= kLarge) ledger().blocks.emplace(memory, bytes);
  }
  // Huge pages make first touches cheaper and spare the TLB. The advice may be ignored.
  if (bytes >= 4 * kLarge) {
    const auto skipped = page_size() - reinterpret_cast<std::uintptr_t>(memory) % page_size();
    madvise(static_cast<char*>(memory) + skipped, bytes - skipped, MADV_HUGEPAGE);
  }
}

void forget(void* memory, std::size_t bytes) {
  if (bytes < kLarge) return;
  const std::lock_guard guard(ledger().mutex);
  ledger().blocks.erase(memory);
}

#else

// Windows grants only what it can back, and macOS swaps.
void account_for(void*, std::size_t) {}
void forget(void*, std::size_t) {}

#endif

}  // namespace

void Release::operator()(void* memory) const noexcept {
  forget(memory, bytes);
  std::free(memory);
}

Allocation allocate(double bytes) {
  // Above 2^53 a double skips sizes.
  constexpr double most = std::min(0x1p53, double(std::numeric_limits<std::ptrdiff_t>::max()));
  if (!(bytes >= 0 && bytes <= most)) throw Exhausted(bytes);
  const auto size = std::max<std::size_t>(std::size_t(bytes), 1);
  Allocation block(std::malloc(size), Release{size});
  if (!block) throw Exhausted(bytes);
  account_for(block.get(), size);
  return block;
}

double spare_memory(const char* root) {
  const std::string base = root, machine = base + "/proc/meminfo";
  const double swap = 1024 * number_in(machine, "SwapFree:").value_or(0);
  double spare = 1024 * number_in(machine, "MemAvailable:").value_or(kUnlimited) + swap;

  // Lines read "0::/group" in version 2, and "4:memory:/group" in version 1. Every group above has
  // its limit too, and a container may show its own as the top one.
  std::ifstream groups(base + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string top = base + (unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory");
    std::string group = line.substr(std::min(line.find('/'), line.size()));
    for (;; group.erase(group.rfind('/'))) {
      spare = std::min(spare, spare_in_group(top + group, unified, swap));
      if (group.size() <= 1) break;
    }
  }
  return spare;
}

}  // namespace latentfit
