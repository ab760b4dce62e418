#include <cmath>

#include "cli/commands.hpp"
#include "cli/input.hpp"

namespace longstride::cli {

Report info(const std::string& matrix) {
  const detail::HostCsr loaded = load_matrix(matrix);
  long double squares = 0;  // Has the range for the square of any double.
  for (Index i = 0; i < loaded.entry_count() * loaded.parts; ++i) {
    squares += static_cast<long double>(loaded.values[i]) * loaded.values[i];
  }
  Report report{describe(loaded), {}, {}};
  report.fields.emplace_back("field", loaded.parts == 2 ? "complex" : "real");
  report.fields.emplace_back("frobenius_norm", static_cast<double>(std::sqrt(squares)));
  return report;
}

}  // namespace longstride::cli
