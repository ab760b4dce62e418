#include "common/gemm_trials.hpp"
#include "survey/cases.hpp"

namespace longstride::benchmarks {
namespace {

template <class T>
Entrants open_as(const std::vector<std::string>& fields) {
  const std::vector<Index> shape = numbers_in(fields.at(1), 'x');
  const auto operands = std::make_shared<GemmOperands<T>>(shape.at(0), shape.at(1), shape.at(2));
  const auto layout = [&](int operand) { return fields.at(2).at(operand) == 'T' ? 'R' : 'C'; };
  const auto product =
      operands->product(std::string{layout(0), layout(1), 'C'}, fields.at(3) == "beta1");
  Entrants entrants;
  for (const auto& contender : gemm_contenders<T>(shape[0], shape[1], shape[2])) {
    entrants.push_back({"product", contender.first, [operands, product, contender] {
                          return gemm_trial(product, contender.second);
                        }});
  }
  return entrants;
}

}  // namespace

Entrants open_gemm(const std::string& input) {
  const std::vector<std::string> fields = split(input, ':');
  const std::string& type = fields.at(0);
  if (type == "float") return open_as<float>(fields);
  if (type == "double") return open_as<double>(fields);
  if (type == "complex64") return open_as<Kokkos::complex<float>>(fields);
  if (type == "complex128") return open_as<Kokkos::complex<double>>(fields);
  throw Error("unknown type " + type);
}

}  // namespace longstride::benchmarks
