// Progress and cancellation of one long call.
//
// A Job is current on the thread that made it, and on the pool's threads while they work for it.
// Algorithms call the free functions below, which do nothing when there is no Job.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <thread>

#include "support/views.hpp"

namespace latentfit {

struct Cancelled : std::exception {
  const char* what() const noexcept override { return "the computation was cancelled"; }
};

class Job {
 public:
  // Called about ten times a second, only on the thread that made the Job. Returning false
  // cancels the work, which unwinds with Cancelled. It must not throw.
  using Observer = std::function<bool(const char* stage, Index done, Index total)>;

  explicit Job(Observer observer);
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  static Job*& current();

  // Calls the observer if that is due, and says whether to carry on.
  bool poll();

 private:
  friend class Stage;

  Observer observer_;
  Job* outer_;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point due_;
  std::atomic<bool> cancelled_{false};
  std::atomic<const char*> stage_{nullptr};
  std::atomic<Index> done_{0}, total_{0};
};

// Throws Cancelled if the current Job has been cancelled.
void checkpoint();

// A named part of a Job, of `total` steps. Only the outermost Stage is reported.
class Stage {
 public:
  Stage(const char* name, Index total);
  ~Stage();
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  // Counts finished steps, from any thread, and is a checkpoint.
  void advance(Index steps) const;

 private:
  Job* job_ = nullptr;
};

}  // namespace latentfit
