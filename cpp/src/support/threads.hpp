// A small thread pool: started on first use, asleep when idle, and reset in a forked child.
#pragma once

#include "support/views.hpp"

namespace latentfit {

inline constexpr int kMaxThreads = 1024;

// The default is OMP_NUM_THREADS, capped by the CPUs that the process may run on.
int num_threads();
// 0 restores the default.
void set_num_threads(int count);

// Threads that a parallel_for started here could use: 1 inside another one.
int available_threads();

// Waking a thread costs about as much as this many multiply-adds.
inline constexpr double kParallelWork = 4e5;

namespace detail {
void run_tasks(Index count, bool parallel, const void* task, void (*call)(const void*, Index));
}

// Calls task(0) ... task(count - 1), the caller taking part, and rethrows the first exception.
// `work` estimates the multiply-adds of all tasks together. They run in order on the caller if
// that is small, if this is nested in another parallel_for, or if the pool is busy with another
// caller. Each task is a checkpoint of the current Job.
template <class Task>
void parallel_for(Index count, double work, const Task& task) {
  if (count == 1) return task(Index{0});
  detail::run_tasks(count, work >= kParallelWork, &task,
                    [](const void* f, Index i) { (*static_cast<const Task*>(f))(i); });
}

// Calls task(first, size) over [0, count) in ranges of `step`.
template <class Task>
void parallel_ranges(Index count, Index step, double work, const Task& task) {
  parallel_for(ceil_div(count, step), work, [&](Index i) {
    const Index first = i * step;
    task(first, count - first < step ? count - first : step);
  });
}

}  // namespace latentfit
