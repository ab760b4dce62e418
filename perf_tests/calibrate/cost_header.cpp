#include "calibrate/cost_header.hpp"

#include <sstream>

namespace longstride::calibration {

std::string cost_header(const FittedCosts& costs, bool has_double_mma, const std::string& device) {
  constexpr const char* types[] = {"float16", "bfloat16",  "float32",
                                   "float64", "complex64", "complex128"};
  const char* suffix = has_double_mma ? "with_mma" : "without_mma";
  std::ostringstream text;
  text.precision(3);
  text << "#pragma once\n\n// Written by scripts/calibrate on " << device
       << ". estimate.hpp explains the names.\n\n"
       << "#include <longstride/gemm/team/estimate.hpp>\n\n"
       << "namespace longstride::detail::gemm {\n\n// clang-format off\n"
       << "inline constexpr Slowdown slowdowns_" << suffix << "[] = {\n";
  for (const gemm::Slowdown& each : costs.slowdowns) {
    text << "    {ScalarType::" << types[static_cast<int>(each.inputs)]
         << ", Method::" << gemm::method_names[static_cast<int>(each.method)] << ", " << each.rows
         << ", " << each.columns << ", " << each.k << ", " << each.ratio << ", " << each.work_ratio
         << "},\n";
  }
  text << "};\n\ninline constexpr Costs costs_" << suffix << "{{\n";
  for (std::size_t method = 0; method < costs.rates.size(); ++method) {
    text << "    {  // " << (method == gemm::half_rates ? "halves" : gemm::method_names[method])
         << "\n";
    for (const NamedTerm& term : named_terms) {
      const double rate = costs.rates[method].*term.value;
      if (rate > 0) text << "        ." << term.name << " = " << rate << ",\n";
    }
    text << "    },\n";
  }
  text << "}, slowdowns_" << suffix
       << "};\n// clang-format on\n\n}  // namespace longstride::detail::gemm\n";
  return text.str();
}

}  // namespace longstride::calibration
