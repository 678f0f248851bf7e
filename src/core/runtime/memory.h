#ifndef SMOOTHTUCKER_RUNTIME_MEMORY_H
#define SMOOTHTUCKER_RUNTIME_MEMORY_H

#include <cstdint>

#include "runtime/executor.h"

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace smoothtucker {

// Touching fresh memory 4 kB at a time can cost more than the arithmetic that fills it. This asks
// for huge pages instead, where the system has them. It is only a hint.
template <typename Scalar>
void prefer_huge_pages([[maybe_unused]] Scalar* data, [[maybe_unused]] Index size) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kWorthAsking = std::size_t{1} << 20U;  // half of a huge page
  const std::size_t bytes = sizeof(Scalar) * static_cast<std::size_t>(size);
  if (bytes < kWorthAsking) return;
  // Whole small pages, so that neighbouring blocks join up and can share a huge one.
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(data) % sysconf(_SC_PAGESIZE);
  madvise(reinterpret_cast<char*>(data) - offset, offset + bytes, MADV_HUGEPAGE);
#endif
}

// Uninitialised storage that may be large.
template <typename Dense = Vector>
Dense allocate(Index rows, Index cols = 1) {
  Dense storage(rows, cols);
  prefer_huge_pages(storage.data(), storage.size());
  return storage;
}

// Sets a vector that may be large, sharing the work and the first touch of its pages.
template <typename Expression>
void assign(Executor& executor, Vector& out, const Expression& expression) {
  if (out.size() != expression.size()) out = allocate(expression.size());
  executor.for_pieces(out.size(),
                      [&](Index i, Index n) { out.segment(i, n) = expression.segment(i, n); });
}

template <typename Expression>
Vector evaluate_large(Executor& executor, const Expression& expression) {
  Vector out;
  assign(executor, out, expression);
  return out;
}

}  // namespace smoothtucker

#endif
