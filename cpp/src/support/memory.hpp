// Allocation that fails with an exception when memory runs out.
//
// Linux grants more memory than it has, and kills the process that then writes to it. So there a
// request is compared with what is spare, less what was granted here and is not yet written.
#pragma once

#include <cstddef>
#include <memory>

namespace latentfit {

struct Release {
  std::size_t bytes = 0;
  void operator()(void* memory) const noexcept;
};
using Allocation = std::unique_ptr<void, Release>;

// Uninitialised, and aligned as by malloc. Throws a std::bad_alloc that names the size. The size is
// a double so that the caller's product cannot overflow.
Allocation allocate(double bytes);

// The bytes that the machine and the process's control groups have left, by the files of /proc and
// /sys under `root`. Infinite if there are no such files.
double spare_memory(const char* root = "");

}  // namespace latentfit
