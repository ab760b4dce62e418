#include <longstride/dense_lu/phases.hpp>

namespace longstride::detail::dense_lu {

template <class Exec>
Factors make_factors(const Exec& exec, ScalarType type, const Array& blocks) {
  return check_and_factor<FormOf<Exec>>(exec, type, blocks);
}

template <class Exec>
void update_factors(const Exec& exec, Factors& factors, const Array& blocks) {
  check_and_update<FormOf<Exec>>(exec, factors, blocks);
}

template <class Exec>
void solve_with(const Exec& exec, const Factors& factors, const Array& b, const Array& x) {
  check_and_solve<FormOf<Exec>>(exec, factors, b, x);
}

template <class Exec>
void invert_blocks(const Exec& exec, ScalarType type, const Array& blocks, const Array& inverses) {
  check_and_invert<FormOf<Exec>>(exec, type, blocks, inverses);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                 \
  template Factors make_factors(const Exec&, ScalarType, const Array&);              \
  template void update_factors(const Exec&, Factors&, const Array&);                 \
  template void solve_with(const Exec&, const Factors&, const Array&, const Array&); \
  template void invert_blocks(const Exec&, ScalarType, const Array&, const Array&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::dense_lu
