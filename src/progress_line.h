#ifndef SMOOTHTUCKER_PROGRESS_LINE_H
#define SMOOTHTUCKER_PROGRESS_LINE_H

#include "linalg/context.h"

namespace smoothtucker {

// A line on R's console that appears once a run has lasted two seconds, and is wiped at its end.
// Only the main thread may use it.
class ProgressLine {
 public:
  ProgressLine(const Progress& progress, bool wanted) : progress_(progress), wanted_(wanted) {}
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void update();

 private:
  const Progress& progress_;
  bool wanted_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Index shown_seconds_ = 1;
};

}  // namespace smoothtucker

#endif
