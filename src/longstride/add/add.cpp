#include <longstride/add/phases.hpp>

namespace longstride::detail::add {

template <class Exec>
SumAnalysis analyse_sum(const Exec& exec, const Addends& addends) {
  return count_sum<FormOf<Exec>>(exec, addends);
}

template <class Exec>
void write_sum(const Exec& exec, const SumAnalysis& plan, const Csr& sum) {
  fill_sum<FormOf<Exec>>(exec, plan, sum);
}

template <class Exec>
void refresh_sum(const Exec& exec, const Addends& addends, const Csr& sum) {
  refill_sum<FormOf<Exec>>(exec, addends, sum);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                    \
  template SumAnalysis analyse_sum(const Exec&, const Addends&);        \
  template void write_sum(const Exec&, const SumAnalysis&, const Csr&); \
  template void refresh_sum(const Exec&, const Addends&, const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::add
