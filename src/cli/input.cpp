#include "cli/input.hpp"

#include <unistd.h>

#include <iostream>
#include <utility>

#include <longstride/matrix_io/host_transfer.hpp>
#include <longstride/matrix_io/matrix_files.hpp>
#include "checks/device.hpp"
#include "generators/generators.hpp"

namespace longstride::cli {
namespace {

/// A line on the terminal that is erased when the reading ends, however it ends.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { erase(); }

  void erase() {
    if (std::exchange(is_shown_, false)) std::cerr << "\r\033[K";
  }

  void show(double fraction) {
    if (isatty(STDERR_FILENO) == 0) return;
    std::cerr << "\rreading: " << static_cast<int>(100 * fraction) << '%';
    is_shown_ = true;
  }

 private:
  bool is_shown_ = false;
};

}  // namespace

detail::HostCsr load_matrix(const std::string& name, bool for_solve) {
  return detail::matrix_io::with_host_threads(
      checks::Exec(), [&](const detail::HostExecutor& host) {
        std::error_code unreadable;
        if (generators::names_generator(name) && !std::filesystem::exists(name, unreadable)) {
          detail::HostCsr matrix = generators::generate(host, name);
          return for_solve ? generators::with_dominant_diagonal(host, matrix) : std::move(matrix);
        }
        ProgressLine line;
        return detail::matrix_io::read_matrix_file(
            host, name, detail::ScalarType::complex128,
            [&line](double fraction) { line.show(fraction); },
            [&line](const std::string& warning) {
              line.erase();
              print_notice("warning", warning);
            });
      });
}

Fields describe(const detail::HostCsr& matrix) {
  return {{"rows", matrix.row_count},
          {"columns", matrix.column_count},
          {"entries", matrix.entry_count()}};
}

}  // namespace longstride::cli
