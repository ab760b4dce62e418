#include <longstride/exp.hpp>

#include <longstride/elementwise/temporary.hpp>
#include <longstride/exp/team/exp.hpp>

namespace longstride::detail::exp {

template <class Real, class Exec>
void exp_of_array(const Exec& exec, const Array& output, const Array& input) {
  require_same_shape("exp", output, input);
  const SafeInput safe("exp", "longstride::exp::temporary", exec, output, input);
  const Array& source = safe.array();
  if (output.size() == 0) return;

  if constexpr (runs_on_host<Exec>) {
    exp_on_host<Real>(KokkosHostExecutor<Exec>(exec), arch::best_instruction_set(), output, source);
  } else {
    exp_on_device<Kokkos::complex<Real>>(exec, Traversal(output, source));
  }
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                          \
  template void exp_of_array<float>(const Exec&, const Array&, const Array&); \
  template void exp_of_array<double>(const Exec&, const Array&, const Array&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::exp
