#include "support/job.hpp"

#include <utility>

namespace latentfit {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollInterval{100};

}  // namespace

Job::Job(Observer observer)
    : observer_(std::move(observer)),
      outer_(std::exchange(current(), this)),
      due_(Clock::now() + kPollInterval) {}

Job::~Job() { current() = outer_; }

Job*& Job::current() {
  thread_local Job* job = nullptr;
  return job;
}

bool Job::poll() {
  if (!cancelled_ && std::this_thread::get_id() == owner_ && Clock::now() >= due_) {
    cancelled_ = !observer_(stage_, done_, total_);
    due_ = Clock::now() + kPollInterval;
  }
  return !cancelled_;
}

void checkpoint() {
  Job* job = Job::current();
  if (job && !job->poll()) throw Cancelled();
}

Stage::Stage(const char* name, Index total) {
  Job* job = Job::current();
  const char* none = nullptr;
  if (!job || !job->stage_.compare_exchange_strong(none, name)) return;
  job_ = job;
  job_->done_ = 0;
  job_->total_ = total;
}

Stage::~Stage() {
  if (job_) job_->stage_ = nullptr;
}

void Stage::advance(Index steps) const {
  if (job_) job_->done_.fetch_add(steps, std::memory_order_relaxed);
  checkpoint();
}

}  // namespace latentfit
