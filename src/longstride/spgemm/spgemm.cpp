#include <longstride/spgemm/refresh.hpp>

namespace longstride::detail::spgemm {

template <class Exec>
SpgemmAnalysis analyse_product(const char* function, const Exec& exec, const SharedPool& workspace,
                               const Csr& a, const Csr& b, const ResultOffsets& result_offsets) {
  return symbolic_phase<FormOf<Exec>>(function, exec, workspace, a, b, result_offsets);
}

template <class Exec>
void check_operands(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b) {
  require_planned_operands(exec, plan, a, b);
}

template <class Exec>
void write_product(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b,
                   const Csr& c, Target target) {
  fill_product<FormOf<Exec>>(exec, plan, a, b, c, target);
}

template <class Exec>
void refresh_product(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b,
                     const Csr& c) {
  refill_product<FormOf<Exec>>(exec, plan, a, b, c);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                               \
  template SpgemmAnalysis analyse_product(const char*, const Exec&, const SharedPool&, const Csr&, \
                                          const Csr&, const ResultOffsets&);                       \
  template void check_operands(const Exec&, const SpgemmAnalysis&, const Csr&, const Csr&);        \
  template void write_product(const Exec&, const SpgemmAnalysis&, const Csr&, const Csr&,          \
                              const Csr&, Target);                                                 \
  template void refresh_product(const Exec&, const SpgemmAnalysis&, const Csr&, const Csr&,        \
                                const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::spgemm
