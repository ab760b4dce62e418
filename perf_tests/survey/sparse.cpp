#include "common/spgemm_trials.hpp"
#include "survey/cases.hpp"

namespace longstride::benchmarks {
namespace {

template <class Library>
Entrant product_entrant(const std::shared_ptr<Factors>& factors, const std::string& operation,
                        const std::string& contender, const Library& library) {
  return {operation, contender, [factors, library, reuses = operation.starts_with("reuse")] {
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
  const auto add = [&](const char* operation, const std::string& contender, auto library) {
    entrants.push_back(product_entrant(factors, operation, contender, library));
  };
  for_each_spgemm_operation(add);
  add("reuse_unchecked", "longstride", LongstridePlan{{}, false});
  add("reuse_mapped", "longstride", LongstridePlan{{}, true, true});
  add("reuse_mapped_unchecked", "longstride", LongstridePlan{{}, false, true});
#ifdef KOKKOS_ENABLE_CUDA
  add("mapping", "longstride", LongstridePlan{{}, true, true});
  add("mapping", "cusparse:deterministic", CusparseReuse{true});
  add("mapping", "cusparse:nondeterministic", CusparseReuse{false});
#endif
  for_each_spgemm_peer(add);
  return entrants;
}

}  // namespace longstride::benchmarks
