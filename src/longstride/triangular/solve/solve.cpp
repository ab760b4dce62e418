#include <longstride/triangular/solve/solve.hpp>

namespace longstride::detail::triangular {

template <class Exec>
void solve_with_plans(const Exec& exec, const char* function, std::span<const TriangularPlan> plans,
                      const Array& b, const Array& x) {
  check_and_solve<FormOf<Exec>>(exec, function, plans, b, x);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                        \
  template void solve_with_plans(const Exec&, const char*, std::span<const TriangularPlan>, \
                                 const Array&, const Array&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::triangular
