#include "common/spgemm_trials.hpp"
#include "survey/cases.hpp"

namespace longstride::benchmarks {
namespace {

/// As a program calls it for a product that it makes once.
peers::Multiply<peers::Matrix> one_shot_product(const peers::Matrix& a, const peers::Matrix& b) {
  return [a, b] { return peers::Product<peers::Matrix>{[c = spgemm(Exec(), a, b)] { return c; }}; };
}

template <class Library>
Entrant product_entrant(const std::shared_ptr<Factors>& factors, const std::string& operation,
                        const std::string& contender, const Library& library) {
  return {operation, contender, [factors, library, reuses = operation == "reuse"] {
            return product_trial<typename Library::template First<double>>(*factors, reuses,
                                                                           library);
          }};
}

}  // namespace

Entrants open_spgemm(const std::string& input) {
  std::vector<MatrixSource> sources;
  for (const std::string& factor : split(input, '*'))
    sources.push_back({factor.substr(0, factor.find('^')), factor.ends_with("^T")});
  const auto factors = std::make_shared<Factors>(sources);

  Entrants entrants;
  for (const std::string& operation : spgemm_operations()) {
    if (operation == "reuse") {
      entrants.push_back(product_entrant(factors, operation, "longstride", LongstridePlan()));
    } else {
      entrants.push_back({operation, "longstride", [factors] {
                            return product_trial<peers::Matrix>(*factors, false, one_shot_product);
                          }});
    }
  }
  for_each_spgemm_peer([&](const char* operation, const std::string& contender, auto library) {
    entrants.push_back(product_entrant(factors, operation, contender, library));
  });
  return entrants;
}

}  // namespace longstride::benchmarks
