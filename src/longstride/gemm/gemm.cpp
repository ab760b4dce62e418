#include <longstride/gemm.hpp>

#include <longstride/gemm/multiply.hpp>

namespace longstride::detail::gemm {

template <class Exec>
void checked_gemm(const Exec& exec, const Parts& alpha, const SelectedOperand& a,
                  const SelectedOperand& b, const Parts& beta, const SelectedOperand& c,
                  const SharedPool& pool) {
  check_and_multiply<FormOf<Exec>>(exec, alpha, a, b, beta, c, pool);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                       \
  template void checked_gemm(const Exec&, const Parts&, const SelectedOperand&,            \
                             const SelectedOperand&, const Parts&, const SelectedOperand&, \
                             const SharedPool&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::gemm
