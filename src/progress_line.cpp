#include "progress_line.h"

#include <R_ext/Print.h>

namespace smoothtucker {

ProgressLine::~ProgressLine() {
  if (shown_seconds_ > 1) REprintf("\r%70s\r", "");
}

void ProgressLine::update() {
  const Index seconds = (std::chrono::steady_clock::now() - start_) / std::chrono::seconds(1);
  if (!wanted_ || seconds <= shown_seconds_) return;
  shown_seconds_ = seconds;
  REprintf("\r%d s, %d iterations", static_cast<int>(seconds),
           static_cast<int>(progress_.iterations));
  if (progress_.gap > 0) REprintf(", duality gap %.1e", progress_.gap.load());
}

}  // namespace smoothtucker
