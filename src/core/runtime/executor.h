#ifndef SMOOTHTUCKER_RUNTIME_EXECUTOR_H
#define SMOOTHTUCKER_RUNTIME_EXECUTOR_H

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "runtime/types.h"

namespace smoothtucker {

// Thrown, on every thread, once the caller has asked to stop.
struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

// Runs independent tasks on threads that live no longer than it does, so none survives a call
// from R or is lost in a fork. Work is always cut by its size, never by the number of threads,
// which keeps results identical for any number of them.
class Executor {
 public:
  using Task = std::function<void(Index)>;

  // `should_stop` is only ever called on the thread that constructs the executor.
  Executor(int threads, std::function<bool()> should_stop);
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  // Runs task(0), ..., task(tasks - 1) and rethrows the first exception. Calls may nest.
  void for_each(Index tasks, const Task& task);

  // As for_each, but stays on this thread when `work`, in cells touched, would not repay a
  // handover.
  void for_each_if_large(Index work, Index tasks, const Task& task);

  // Runs body(first, length) over cache-sized pieces of [0, size).
  template <typename Body>
  void for_pieces(Index size, const Body& body) {
    for_each_if_large(size, ceil_divide(size, kPiece), [&](Index piece) {
      body(piece * kPiece, std::min(kPiece, size - piece * kPiece));
    });
  }

  // The sum of body(first, length) over the same pieces, added in a fixed order.
  template <typename Value, typename Body>
  Value sum_pieces(Index size, const Value& zero, const Body& body) {
    std::vector<Value> parts(ceil_divide(size, kPiece), zero);
    for_pieces(size, [&](Index first, Index n) { parts[first / kPiece] = body(first, n); });
    return std::accumulate(parts.begin(), parts.end(), zero);
  }

  void throw_if_stopped();

  // 32 kB of doubles, so that the few vectors of a pass stay in the second level of cache.
  static constexpr Index kPiece = 4096;

 private:
  struct Job;
  using Clock = std::chrono::steady_clock;

  void serve();
  bool run_one_task(Index oldest_job);
  bool stopped();

  int threads_;
  std::function<bool()> should_stop_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point next_poll_ = Clock::now();
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Job*> open_jobs_;  // those with tasks that nobody has claimed, oldest first
  Index jobs_started_ = 0;
  std::atomic<Index> newest_open_job_{-1};
  std::atomic<bool> stop_{false};
  std::atomic<bool> closing_{false};
};

}  // namespace smoothtucker

#endif
