#include <longstride/longstride.hpp>
namespace ls = longstride;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<double**, Kokkos::LayoutRight> a("a", 1'000'000, 8);
  const Kokkos::View<double**, Kokkos::LayoutLeft> gram("gram", 8, 8);
  ls::fill(exec, a, 0.5);
  ls::gemm(exec, 1, ls::transposed(a), a, 0, gram);  // any layouts, any size
  double first = 0;
  ls::deep_copy(first, Kokkos::subview(gram, 0, 0));
  return first == 250'000 ? 0 : 1;
}
