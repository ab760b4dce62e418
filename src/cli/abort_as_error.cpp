#include "cli/abort_as_error.hpp"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "cli/report.hpp"

namespace longstride::cli {
namespace {

/// Holds back what is written to std::cerr while it lives.
class HeldErrors : public std::stringbuf {
 public:
  HeldErrors() : screen_(std::cerr.rdbuf(this)), handler_(std::signal(SIGABRT, report_and_exit)) {}
  HeldErrors(const HeldErrors&) = delete;
  HeldErrors& operator=(const HeldErrors&) = delete;
  ~HeldErrors() override {
    std::signal(SIGABRT, handler_);
    std::cerr.rdbuf(screen_);
    std::cerr << str();
  }

 private:
  // abort() raises the signal in the thread that calls it, so no stream is in mid-write.
  static void report_and_exit(int) {
    const auto& held = *static_cast<HeldErrors*>(std::cerr.rdbuf());
    std::cerr.rdbuf(held.screen_);
    std::string cause = held.str();
    cause.resize(std::min({cause.size(), cause.find(" Raised by"), cause.find("\nBacktrace"),
                           cause.find("\nTraceback")}));
    if (cause.starts_with("Error: ")) cause.erase(0, cause.find(' ') + 1);
    const bool is_usage = cause.find("command line argument") != std::string::npos ||
                          cause.find("environment variable") != std::string::npos;
    print_notice("error", cause.empty() ? "Kokkos could not start" : cause);
    std::_Exit(is_usage ? usage_status : failure_status);
  }

  std::streambuf* screen_;
  void (*handler_)(int);
};

}  // namespace

void with_abort_as_error(const std::function<void()>& start) {
  HeldErrors held;  // NOLINT(misc-const-correctness): std::cerr writes to it.
  start();
}

}  // namespace longstride::cli
