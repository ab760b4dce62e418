#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <longstride/base/message.hpp>
#include "checks/device.hpp"

namespace longstride::benchmarks {

using namespace checks;
using detail::concatenate;
using Call = std::function<void()>;
using Counters = std::map<std::string, double>;

/// An input that a benchmark does not take.
class NotApplicable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class WrongResult : public std::runtime_error {
 public:
  WrongResult() : std::runtime_error("the result is wrong") {}
};

/// One contender at one job, ready to be timed.
struct Trial {
  /// Bytes, flops or calls.
  Counters work;
  Call run;
  /// Called after timed runs.
  std::function<bool()> is_right;
  /// Called before each run, outside the clock.
  Call reset = {};
  /// Counters that only the result can give.
  std::function<Counters()> findings = {};

  /// A timed run queues so many calls, and has one fence at its end.
  int queue_length = 1;

  /// Of one call.
  [[nodiscard]] double seconds() const {
    if (reset) reset();
    return seconds_of([this] {
             for (int call = 0; call < queue_length; ++call) run();
           }) /
           queue_length;
  }

  /// Throws WrongResult, or returns all counters.
  [[nodiscard]] Counters verified() const {
    if (!is_right()) throw WrongResult();
    Counters counters = findings ? findings() : Counters();
    counters.insert(work.begin(), work.end());
    return counters;
  }
};

/// Why a trial gave no time, as the scripts read it.
inline std::string refusal_of(const std::exception& error) {
  const bool is_skipped = dynamic_cast<const MemoryError*>(&error) != nullptr ||
                          dynamic_cast<const NotApplicable*>(&error) != nullptr;
  return concatenate(is_skipped ? "skipped: " : "failed: ", error.what());
}

/// The first is for a device; the second is scaled to a host.
template <class T>
constexpr T device_or_host(T for_device, T for_host) {
  return on_host ? for_host : for_device;
}

}  // namespace longstride::benchmarks
