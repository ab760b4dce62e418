#pragma once

#include <Kokkos_Core.hpp>
#include <map>

#include <longstride/core/allocate.hpp>
#include <longstride/loops.hpp>

// The default execution space, on which the tool, the tests and the benchmarks run.
namespace longstride::checks {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
inline constexpr bool on_host = detail::runs_on_host<Exec>;

template <class T>
using Vector = Kokkos::View<T*, Memory>;
template <class T>
using Strided = Kokkos::View<T**, Kokkos::LayoutStride, Memory, Kokkos::MemoryUnmanaged>;

/// Uninitialized. Throws MemoryError if it does not fit.
template <class T>
Vector<T> make_vector(Index count) {
  return detail::allocate_view<Vector<T>>("checks::vector", Exec(), count);
}

template <class T>
Strided<T> strided(T* data, Index rows, Index row_stride, Index columns, Index column_stride) {
  return Strided<T>(data, Kokkos::LayoutStride(rows, row_stride, columns, column_stride));
}

/// What may be allocated, with a margin for everything else.
inline Index usable_memory() { return detail::available_memory<Memory>(Exec()) / 16 * 15; }

template <class Body>
double seconds_of(const Body& body) {
  Kokkos::fence();
  const Kokkos::Timer timer;
  body();
  Kokkos::fence();
  return timer.seconds();
}

/// Verification uses Kokkos' own loops, so that it shares no index code with what it verifies.
using PlainRange = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>;

template <class Body>
void for_all(Index count, const Body& body, const Exec& exec = Exec()) {
  constexpr Index longest = Index{1} << 31;  // Kokkos 4.5 counts a launch's threads in 32 bits.
  for (Index begin = 0; begin < count; begin += longest) {
    Kokkos::parallel_for("checks::for_all",
                         PlainRange(exec, begin, std::min(begin + longest, count)), body);
  }
}

template <class Predicate>
struct CountIf {
  Predicate predicate;
  KOKKOS_FUNCTION void operator()(Index i, Index& count) const { count += predicate(i) ? 1 : 0; }
};

template <class Predicate>
Index count_if(Index count, const Predicate& predicate, const Exec& exec = Exec()) {
  Index found = 0;
  Kokkos::parallel_reduce("checks::count_if", PlainRange(exec, 0, count),
                          CountIf<Predicate>{predicate}, found);
  return found;
}

template <class Measure>
struct Largest {
  Measure measure;
  KOKKOS_FUNCTION void operator()(Index i, double& largest) const {
    const double value = measure(i);
    largest = Kokkos::fmax(largest, Kokkos::isnan(value) ? HUGE_VAL : value);
  }
};

/// The largest of measure(i) and 0. NaN counts as infinite.
template <class Measure>
double largest_of(Index count, const Measure& measure) {
  double largest = 0;
  Kokkos::parallel_reduce("checks::largest_of", PlainRange(0, count), Largest<Measure>{measure},
                          Kokkos::Max<double>(largest));
  return std::max(largest, 0.0);
}

using Description = std::map<std::string, std::string>;

/// The back end, the device and the versions, for reports.
Description platform();

/// Prints describe() for the scripts if the one argument is --platform. Returns whether it did.
bool print_platform_if_asked(int argc, char** argv, Description (*describe)() = platform);

}  // namespace longstride::checks
