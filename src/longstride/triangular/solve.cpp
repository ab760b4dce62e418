#include <longstride/triangular/solve.hpp>

namespace longstride::detail {

template <class Exec>
void solve_with_plan(const Exec& exec, TriangularPlan& plan, const Array& b, const Array& x) {
  check_and_solve<FormOf<Exec>>(exec, plan, b, x);
}

#define LONGSTRIDE_INSTANTIATE(Exec) \
  template void solve_with_plan(const Exec&, TriangularPlan&, const Array&, const Array&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
