#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>

#include <longstride/core/geometry.hpp>

namespace longstride::detail {

/// A host execution space without its type, so that vector code compiles once and without Kokkos.
class HostExecutor {
 public:
  virtual ~HostExecutor() = default;

  [[nodiscard]] virtual Index concurrency() const = 0;

  /// Calls task(0) to task(count - 1) in at most one kernel, and returns when all have finished.
  /// An exception must not leave a parallel region, so the first is thrown again after it.
  template <class Task>
  void run(const char* label, Index count, const Task& task) const {
    std::atomic_flag has_failed;
    std::exception_ptr failure;
    const auto guarded = [&](Index which) {
      try {
        task(which);
      } catch (...) {
        if (!has_failed.test_and_set()) failure = std::current_exception();
      }
    };
    run_erased(label, count, std::cref(guarded));
    if (failure) std::rethrow_exception(failure);
  }

  /// How many threads `work` is worth, if each should have at least `grain` of it.
  [[nodiscard]] Index workers_for(Index work, Index grain) const {
    return std::clamp<Index>(work / grain, 1, concurrency());
  }

  /// Calls body(span) on equal shares of [0, count), one for each worker.
  template <class Body>
  void run_shares(const char* label, Index count, Index workers, const Body& body) const {
    run(label, workers, [&](Index worker) { body(share(count, workers, worker)); });
  }

 private:
  virtual void run_erased(const char* label, Index count,
                          const std::function<void(Index)>& task) const = 0;
};

}  // namespace longstride::detail
