#include <longstride/spgemm/refresh.hpp>

namespace longstride::detail::spgemm {

template <class Exec>
SpgemmAnalysis analyse_product(const char* function, const Exec& exec, const SharedPool& workspace,
                               Csr a, Csr b, const ResultOffsets& result_offsets) {
  return symbolic_phase<FormOf<Exec>>(function, exec, workspace, a, b, result_offsets);
}

template <class Exec>
void check_operands(const char* function, const Exec& exec, const SpgemmAnalysis& plan,
                    const Csr& a, const Csr& b) {
  PatternChecks checks(function, exec);
  queue_operand_checks(checks, plan, a, b);
  checks.wait_and_judge();
}

template <class Exec>
bool map_product(const char* function, const Exec& exec, SpgemmAnalysis& plan, Csr a, Csr b) {
  check_operands(function, exec, plan, a, b);
  if (!plan.map.is_empty()) return true;
  if (!pays_to_map<FormOf<Exec>>(plan, plan.on_teams.joins_repeats)) return false;
  const Lease offsets[] = {rebase(exec, a, plan.a), rebase(exec, b, plan.b)};
  ProductMap map = make_map(exec, operands_of(plan, a, b));
  if (!runs_on_host<Exec> && has_long_sum(exec, map.sums.marks)) return false;
  plan.map = std::move(map);
  return true;
}

template <class Exec>
void write_offsets(const Exec& exec, const SpgemmAnalysis& plan, IndexArray offsets) {
  copy_offsets<FormOf<Exec>>(exec, plan, offsets);
}

template <class Exec>
void write_product(const Exec& exec, const SpgemmAnalysis& plan, Csr a, Csr b, const Csr& c,
                   Target target) {
  fill_product<FormOf<Exec>>(exec, plan, a, b, c, target);
}

template <class Exec>
void refresh_product(const Exec& exec, const SpgemmAnalysis& plan, Csr a, Csr b, Csr c) {
  refill_product<FormOf<Exec>>(exec, plan, a, b, c);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                             \
  template SpgemmAnalysis analyse_product(const char*, const Exec&, const SharedPool&, Csr, Csr, \
                                          const ResultOffsets&);                                 \
  template void check_operands(const char*, const Exec&, const SpgemmAnalysis&, const Csr&,      \
                               const Csr&);                                                      \
  template bool map_product(const char*, const Exec&, SpgemmAnalysis&, Csr, Csr);                \
  template void write_offsets(const Exec&, const SpgemmAnalysis&, IndexArray);                   \
  template void write_product(const Exec&, const SpgemmAnalysis&, Csr, Csr, const Csr&, Target); \
  template void refresh_product(const Exec&, const SpgemmAnalysis&, Csr, Csr, Csr);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::spgemm
