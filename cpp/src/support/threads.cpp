#include "support/threads.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>

#include "support/job.hpp"

#if !defined(_WIN32)
#include <pthread.h>
#endif
#if defined(__linux__)
#include <sched.h>
#endif
#if defined(__x86_64__) || defined(_M_X64)
#include <emmintrin.h>
#endif

namespace latentfit {
namespace {

using Clock = std::chrono::steady_clock;

// Long enough to bridge the serial step between two parallel ones.
constexpr std::chrono::microseconds kSpin{300};

// Spins until `ready()` or for kSpin, and returns whether it became ready.
template <class Ready>
bool spin_until(const Ready& ready) {
  const auto deadline = Clock::now() + kSpin;
  for (unsigned turn = 1; !ready(); ++turn) {
#if defined(__x86_64__) || defined(_M_X64)
    _mm_pause();
#endif
    if (turn % 128 != 0) continue;
    if (Clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

thread_local bool in_parallel = false;

struct Batch {
  Index count;
  const void* task;
  void (*call)(const void*, Index);
  int helpers;
  Job* job = Job::current();
  std::atomic<Index> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr error{};

  void work() noexcept {
    try {
      for (Index i = next++; i < count && !failed; i = next++) {
        checkpoint();
        call(task, i);
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }
};

// Never destroyed, and its threads are detached: nothing has to be joined at exit or after fork.
class Pool {
 public:
  // Returns false, having done nothing, if another caller holds the pool.
  bool try_run(Batch& batch) {
    if (busy_.exchange(true)) return false;
    grow(batch.helpers);
    batch_ = &batch;
    ++generation_;
    if (sleepers_ > 0) {
      const std::lock_guard lock(mutex_);
      wake_.notify_all();
    }
    in_parallel = true;
    batch.work();
    batch_ = nullptr;
    if (!spin_until([&] { return inside_ == 0; })) {
      while (inside_ > 0) {
        if (batch.job) batch.job->poll();
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    }
    in_parallel = false;
    busy_ = false;
    return true;
  }

 private:
  void grow(int size) noexcept {
    try {
      for (; size_ < size; ++size_) std::thread(&Pool::serve, this, size_).detach();
    } catch (const std::exception&) {
      // The system refused another thread; those that exist do the work.
    }
  }

  void serve(int id) {
    in_parallel = true;
    unsigned seen = 0;
    bool wanted = true;
    const auto has_news = [&] { return generation_ != seen; };
    for (;;) {
      if (!wanted || !spin_until(has_news)) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        wake_.wait(lock, has_news);
        --sleepers_;
      }
      seen = generation_;
      // The caller clears batch_ and then waits for inside_ to be 0, so a batch seen here lives.
      ++inside_;
      if (Batch* batch = batch_; batch && (wanted = id < batch->helpers)) {
        Job::current() = batch->job;
        batch->work();
      }
      --inside_;
    }
  }

  std::atomic<bool> busy_{false};
  std::atomic<Batch*> batch_{nullptr};
  std::atomic<unsigned> generation_{0};
  std::atomic<int> inside_{0}, sleepers_{0};
  int size_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
};

std::atomic<Pool*> shared_pool{nullptr};
std::atomic<int> thread_count{0};

#if !defined(_WIN32)
// A child has none of its parent's threads, and the pool's lock may be held: abandon the pool.
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { shared_pool = nullptr; });
#endif

Pool& pool() {
  Pool* existing = shared_pool;
  if (existing) return *existing;
  auto fresh = std::make_unique<Pool>();
  return shared_pool.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

int default_threads() {
  long count = long(std::thread::hardware_concurrency());
#if defined(__linux__)
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) count = CPU_COUNT(&allowed);
#endif
  if (const char* text = std::getenv("OMP_NUM_THREADS")) {
    if (const long asked = std::strtol(text, nullptr, 10); asked > 0) {
      count = std::min(count, asked);
    }
  }
  return int(std::clamp<long>(count, 1, kMaxThreads));
}

}  // namespace

int num_threads() {
  if (thread_count == 0) thread_count = default_threads();
  return thread_count;
}

void set_num_threads(int count) {
  if (count < 0 || count > kMaxThreads) {
    throw std::invalid_argument("the thread count must be between 1 and " +
                                std::to_string(kMaxThreads) + ", got " + std::to_string(count));
  }
  thread_count = count;
}

int available_threads() { return in_parallel ? 1 : num_threads(); }

void detail::run_tasks(Index count, bool parallel, const void* task,
                       void (*call)(const void*, Index)) {
  const int helpers = parallel ? available_threads() - 1 : 0;
  if (helpers > 0 && count > 1) {
    Batch batch{count, task, call, helpers};
    if (pool().try_run(batch)) {
      if (batch.error) std::rethrow_exception(batch.error);
      return checkpoint();
    }
  }
  for (Index i = 0; i < count; ++i) {
    if (parallel) checkpoint();
    call(task, i);
  }
}

}  // namespace latentfit
