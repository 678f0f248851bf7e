// R's portable compiler flags deny AVX2 to Eigen. The few loops that every iteration runs are
// therefore compiled twice, and the processor picks.
#ifndef SMOOTHTUCKER_RUNTIME_LANES_H
#define SMOOTHTUCKER_RUNTIME_LANES_H

#include <array>

#include "runtime/types.h"

// GCC on Windows does not align the stack for AVX.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(_WIN32)
#define SMOOTHTUCKER_AVX2 __attribute__((target("avx2,fma")))
#endif

namespace smoothtucker {

#ifdef SMOOTHTUCKER_AVX2
inline bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
#else
inline bool has_avx2() { return false; }
#endif

namespace lanes {

// Whole groups of a fixed length are what a compiler vectorises at -O2, and a partial sum for each
// place in the group spares it from reordering additions.
template <typename Real, typename Term>
inline Real sum(Index n, Term term) {
  constexpr Index kGroup = 128 / sizeof(Real);  // four AVX2 registers
  std::array<Real, kGroup> sums{};
  Index first = 0;
  for (; first + kGroup <= n; first += kGroup) {
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#pragma GCC unroll 4
#endif
    for (Index i = 0; i < kGroup; ++i) sums[i] += term(first + i);
  }
  for (Index i = first; i < n; ++i) sums[0] += term(i);
  return std::accumulate(sums.begin(), sums.end(), Real{0});
}

#ifdef SMOOTHTUCKER_AVX2
template <typename Work>
SMOOTHTUCKER_AVX2 __attribute__((flatten)) auto wide(Work work) {
  return work();
}
#endif

}  // namespace lanes

// work(), compiled for the widest lanes that the processor has.
template <typename Work>
auto in_lanes(const Work& work) {
#ifdef SMOOTHTUCKER_AVX2
  if (has_avx2()) return lanes::wide(work);
#endif
  return work();
}

// Columns of a hundred numbers would leave too many over from those groups. They are padded to
// whole strips instead, and worked through inside one call of in_lanes().
constexpr Index kStrip = 8;
using Strip = std::array<double, kStrip>;

inline Index in_whole_strips(Index n) { return kStrip * ceil_divide(n, kStrip); }

template <typename Step>
inline void across_strip(const Step& step) {
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#pragma GCC unroll 2
#endif
  for (Index i = 0; i < kStrip; ++i) step(i);
}

// The same for a length that is not padded.
template <typename Step>
inline void across_strips(Index n, const Step& step) {
  Index first = 0;
  for (; first + kStrip <= n; first += kStrip) across_strip([&](Index i) { step(first + i); });
  for (; first < n; ++first) step(first);
}

// term(0) + ... + term(n - 1). A term may write, but nothing that another one reads. It should hold
// its pointers and constants by value, or they are fetched again after every write.
template <typename Term>
auto sum_in_lanes(Index n, const Term& term) {
  return in_lanes([n, term] { return lanes::sum<decltype(term(0))>(n, term); });
}

template <typename Step>
void run_in_lanes(Index n, const Step& step) {
  sum_in_lanes(n, [step](Index i) {
    step(i);
    return 0;
  });
}

}  // namespace smoothtucker

#endif
