// Conjugate gradients over MPI, written for Tpetra alone.
#include <Tpetra_Core.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <Tpetra_Vector.hpp>
#include <iostream>
#include <utility>

using Map = Tpetra::Map<>;
using Vector = Tpetra::Vector<double>;

int main(int argc, char** argv) {
  const Tpetra::ScopeGuard tpetra(&argc, &argv);
  constexpr Map::global_ordinal_type size = 10'000;
  const auto map = Teuchos::rcp(new const Map(size, 0, Tpetra::getDefaultComm()));
  Tpetra::CrsMatrix<double> a(map, 3);
  for (auto row = map->getMinGlobalIndex(); row <= map->getMaxGlobalIndex(); ++row) {
    for (const auto column : {row - 1, row, row + 1}) {
      const double value = column == row ? 2.1 : -1;
      if (column >= 0 && column < size) a.insertGlobalValues(row, 1, &value, &column);
    }
  }
  a.fillComplete();

  Vector x(map), r(map), p(map), ap(map);
  r.putScalar(1);
  const double goal = 1e-10 * r.norm2();
  double previous = 1;
  for (int iteration = 0; iteration < 200 && r.norm2() > goal; ++iteration) {
    const double rr = r.dot(r);
    p.update(1, r, rr / std::exchange(previous, rr));
    a.apply(p, ap);
    const double step = rr / p.dot(ap);
    x.update(step, p, 1);
    r.update(-step, ap, 1);
  }

  // Far from the ends, each row says 0.1 x = 1.
  const bool is_right = r.norm2() <= goal && std::abs(x.normInf() - 10) < 1e-8;
  if (map->getComm()->getRank() == 0)
    std::cout << (is_right ? "converged\n" : "the result is wrong\n");
  return is_right ? 0 : 1;
}
