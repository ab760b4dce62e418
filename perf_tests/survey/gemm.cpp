#include <algorithm>
#include <cstring>

#include "common/gemm_trials.hpp"
#include "survey/dense_cases.hpp"

namespace longstride::benchmarks {
namespace {

template <class T>
Entrants open_as(const char* operation, const std::vector<std::string>& fields,
                 GemmContenders<T> contenders = {}) {
  const std::vector<Index> shape = numbers_in(fields.at(1), 'x');
  const Index padding = fields.size() > 4 ? std::stoll(fields[4].substr(std::strlen("pad"))) : 0;
  const auto operands =
      std::make_shared<GemmOperands<T>>(shape.at(0), shape.at(1), shape.at(2), padding);
  const auto layout = [&](int operand) { return fields.at(2).at(operand) == 'T' ? 'R' : 'C'; };
  const auto product =
      operands->product(std::string{layout(0), layout(1), 'C'}, fields.at(3) == "beta1");
  Entrants entrants;
  std::ranges::move(gemm_contenders<T>(shape[0], shape[1], shape[2]),
                    std::back_inserter(contenders));
  for (const auto& contender : contenders) {
    entrants.push_back({operation, contender.first, [operands, product, contender] {
                          return gemm_trial(product, contender.second);
                        }});
  }
  return entrants;
}

}  // namespace

Entrants open_gemm(const std::string& input) {
  const std::vector<std::string> fields = split(input, ':');
  return with_named_scalar(fields.at(0), [&]<class T>(T) { return open_as<T>("product", fields); });
}

#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
Entrants open_gemm_of_kokkos_kernels(const std::string& input) {
  return open_as<double>("product", split(input, ':'),
                         {{"kokkos_kernels", peers::kokkos_kernels_gemm}});
}
#endif

Entrants open_square(const std::string& input) {
  const std::vector<std::string> fields = split(input, ':');
  return with_named_scalar(fields.at(0), [&]<class T>(T) { return open_as<T>("square", fields); });
}

}  // namespace longstride::benchmarks
