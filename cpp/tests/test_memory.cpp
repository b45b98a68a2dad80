// Requests that do not fit are refused, and the limits of control groups are read.
#include <cmath>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>
#include <vector>

#include "checks.hpp"
#include "support/matrix.hpp"

using namespace latentfit;

namespace {

namespace fs = std::filesystem;

void test_limits(const fs::path& root) {
  const auto write = [&](const std::string& name, const char* text) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  const auto spare = [&] { return spare_memory(root.string().c_str()); };
  check(std::isinf(spare()), "no files, no limit");
  write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    1000 kB\nSwapFree:  1 kB\n");
  check(spare() == 1001 * 1024, "the machine");

  const std::string job = "sys/fs/cgroup/job/", container = "sys/fs/cgroup/memory/";
  write("proc/self/cgroup", "0::/job/step\n");
  write(job + "step/memory.max", "max\n");
  check(spare() == 1001 * 1024, "a group without a limit");
  write(job + "memory.max", "50000\n");
  write(job + "memory.current", "30000\n");
  write(job + "memory.stat", "anon 9\nfile 7000\ninactive_file 300\nactive_file 20\n");
  check(spare() == 20320 + 1024, "the limit of the group above");
  write(job + "memory.swap.max", "0\n");
  check(spare() == 20320, "a group that may not swap");

  write("proc/self/cgroup", "5:cpu:/job\n4:memory:/docker/1f\n0::/\n");
  write(container + "memory.limit_in_bytes", "9223372036854771712\n");
  check(spare() == 1001 * 1024, "version 1 without a limit");
  for (const char* kind : {"memory.", "memory.memsw."}) {
    write(container + kind + "limit_in_bytes", "8000\n");
    write(container + kind + "usage_in_bytes", "1000\n");
  }
  write(container + "memory.stat", "inactive_file 1\ntotal_inactive_file 50\n");
  check(spare() == 7050, "version 1, in a container");
}

// Nothing is written, so the machine is in no danger.
void test_blocks_that_fit_only_singly() {
#if defined(__linux__)
  const double part = 0.4 * spare_memory();
  if (std::isinf(part)) return;
  Allocation first = allocate(part);
  const Allocation second = allocate(part);
  check(throws<std::bad_alloc>([&] { allocate(part); }), "the third block");
  first.reset();
  check(!throws<std::bad_alloc>([&] { allocate(part); }), "the same, after one is released");
#endif
}

void test_threads() {
  std::vector<double> sums(4);
  std::vector<std::thread> threads;
  for (double& sum : sums) {
    threads.emplace_back([&sum] {
      for (int turn = 0; turn < 30; ++turn) sum += 1 + Matrix::zeros(400, 400)(399, 399);
    });
  }
  for (std::thread& thread : threads) thread.join();
  check(sums == std::vector<double>(4, 30), "threads share the ledger");
}

}  // namespace

int main() {
  const fs::path root = fs::temp_directory_path() / ("lf" + std::to_string(std::random_device()()));
  test_limits(root);
  fs::remove_all(root);
  check(throws<std::bad_alloc>([] { Matrix(Index{1} << 40, Index{1} << 40); }), "2^80 cells");
  test_blocks_that_fit_only_singly();
  test_threads();
  return summary();
}
