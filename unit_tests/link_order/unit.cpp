#include "unit.hpp"

#include <longstride/gemm.hpp>

namespace longstride::tests {

template <class Input, class Output>
void multiply(const Operands<Input, Output>& operands) {
  gemm(Kokkos::DefaultExecutionSpace(), 1, operands.a, columns(operands.b, operands.chosen), 0,
       columns(operands.c, operands.chosen));
}

Unit LONGSTRIDE_UNIT() { return {multiply<double, double>, multiply<Half, float>}; }

}  // namespace longstride::tests
