#include "runtime/executor.h"

#include <utility>

namespace smoothtucker {

namespace {
// Cells whose handling takes about as long as handing them to another thread.
constexpr Index kWorthAThread = 5000;
// Short enough for an interrupt to feel immediate.
constexpr std::chrono::milliseconds kPollEvery{50};
// An iteration hands out work every few microseconds; waking a sleeping thread takes longer.
constexpr std::chrono::microseconds kSpinFor{3000};
constexpr std::chrono::microseconds kNap{100};
}  // namespace

struct Executor::Job {
  const Task& task;
  Index tasks;
  Index number = 0;
  // Its owner claims tasks from the front and helpers from the back, so that successive passes over
  // the same memory find it in the same core's cache.
  std::thread::id owner = std::this_thread::get_id();
  Index front = 0;
  Index back = tasks;
  std::atomic<Index> finished{0};
  std::exception_ptr error = nullptr;
};

Executor::Executor(int threads, std::function<bool()> should_stop)
    : threads_(threads), should_stop_(std::move(should_stop)) {}

Executor::~Executor() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    closing_ = true;
  }
  wake_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

bool Executor::stopped() {
  if (!stop_ && std::this_thread::get_id() == owner_ && Clock::now() >= next_poll_) {
    next_poll_ = Clock::now() + kPollEvery;
    stop_ = should_stop_();
  }
  return stop_;
}

void Executor::throw_if_stopped() {
  if (stopped()) throw Interrupted();
}

void Executor::for_each_if_large(Index work, Index tasks, const Task& task) {
  if (work >= kWorthAThread) return for_each(tasks, task);
  for (Index i = 0; i < tasks; ++i) task(i);
}

void Executor::for_each(Index tasks, const Task& task) {
  if (threads_ < 2 || tasks < 2) {
    for (Index i = 0; i < tasks; ++i) {
      throw_if_stopped();
      task(i);
    }
    return;
  }
  Job job{task, tasks};
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    while (count(workers_) + 1 < threads_) workers_.emplace_back([this] { serve(); });
    open_jobs_.push_back(&job);
    newest_open_job_ = job.number = jobs_started_++;
  }
  wake_.notify_all();
  // While waiting, help only with this job and newer ones: an older task may be far longer.
  Clock::time_point busy_at = Clock::now();
  while (job.finished < tasks) {
    if (run_one_task(job.number)) {
      busy_at = Clock::now();
    } else if (stopped() || Clock::now() - busy_at > kSpinFor) {
      std::this_thread::sleep_for(kNap);
    }
  }
  if (job.error) std::rethrow_exception(job.error);
}

// Claims a task of the oldest open job that is no older than `oldest_job`.
bool Executor::run_one_task(Index oldest_job) {
  if (newest_open_job_ < oldest_job) return false;
  std::unique_lock<std::mutex> lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  const auto found = std::find_if(open_jobs_.begin(), open_jobs_.end(),
                                  [&](const Job* job) { return job->number >= oldest_job; });
  if (found == open_jobs_.end()) return false;
  Job& job = **found;
  const Index index = job.owner == std::this_thread::get_id() ? job.front++ : --job.back;
  const bool failed = job.error != nullptr;
  if (job.front == job.back) {
    open_jobs_.erase(found);
    newest_open_job_ = open_jobs_.empty() ? -1 : open_jobs_.back()->number;
  }
  lock.unlock();
  try {
    throw_if_stopped();
    if (!failed) job.task(index);
  } catch (...) {
    const std::lock_guard<std::mutex> guard(mutex_);
    if (!job.error) job.error = std::current_exception();
  }
  ++job.finished;
  return true;
}

void Executor::serve() {
  Clock::time_point busy_at = Clock::now();
  while (!closing_) {
    if (run_one_task(0)) {
      busy_at = Clock::now();
    } else if (Clock::now() - busy_at > kSpinFor) {
      std::unique_lock<std::mutex> lock(mutex_);
      wake_.wait(lock, [this] { return closing_ || !open_jobs_.empty(); });
      busy_at = Clock::now();
    }
  }
}

}  // namespace smoothtucker
