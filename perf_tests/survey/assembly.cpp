#include <longstride/assembly.hpp>

#include "checks/residuals.hpp"
#include "common/memory.hpp"
#include "common/sampled_product.hpp"
#include "generators/random.hpp"
#include "peers/assembly_peers.hpp"
#include "survey/cases.hpp"

namespace longstride::benchmarks {
namespace {

using peers::Matrix;
using peers::Triplets;

/// The element matrices of a cube of cells, each a hexahedron or six tetrahedra.
Triplets element_triplets(bool has_tetrahedra, Index cells, Index unknowns, bool is_shuffled) {
  const Index side = cells + 1;
  const Index nodes = side * side * side;
  const Index in_cell = has_tetrahedra ? 6 : 1;
  const Index width = (has_tetrahedra ? 4 : 8) * unknowns;
  const Index count = cells * cells * cells * in_cell * width * width;
  const Triplets made{static_cast<int>(nodes * unknowns), make_vector<int>(count),
                      make_vector<int>(count), make_vector<double>(count)};
  // A prime that is larger than any count of nodes permutes them.
  const Index spread = is_shuffled ? 1'000'000'007 : 1;
  for_all(
      count, KOKKOS_LAMBDA(Index t) {
        const Index element = t / (width * width);
        const Index cell = element / in_cell;
        const Index first_axis = element % 3;
        const Index last_axis = (first_axis + 1 + element % 2) % 3;
        const Index path[] = {0, Index{1} << first_axis, 7 - (Index{1} << last_axis), 7};
        const auto unknown = [&](Index local) {
          const Index corner = has_tetrahedra ? path[local / unknowns] : local / unknowns;
          const Index node = cell % cells + (corner & 1) +
                             side * (cell / cells % cells + (corner >> 1 & 1) +
                                     side * (cell / cells / cells + (corner >> 2)));
          return static_cast<int>(node * spread % nodes * unknowns + local % unknowns);
        };
        made.rows(t) = unknown(t / width % width);
        made.columns(t) = unknown(t % width);
        made.values(t) = generators::Random(t).signed_fraction();
      });
  return made;
}

/// Whether the rows ascend, and give the product with a random vector that the triplets give.
bool is_assembled(const Triplets& given, const Matrix& m) {
  const Vector<double> sums("survey::sums", given.size);
  for_all(
      static_cast<Index>(given.values.size()), KOKKOS_LAMBDA(Index t) {
        Kokkos::atomic_add(&sums(given.rows(t)),
                           given.values(t) * generators::Random(given.columns(t)).fraction());
      });
  return largest_of(
             given.size, KOKKOS_LAMBDA(Index row) {
               double sum = sums(row);
               for (int i = m.offsets()(row); i < m.offsets()(row + 1); ++i) {
                 if (i > m.offsets()(row) && m.columns()(i) <= m.columns()(i - 1)) return HUGE_VAL;
                 sum -= m.values()(i) * generators::Random(m.columns()(i)).fraction();
               }
               return Kokkos::abs(sum);
             }) < error_limit;
}

Counters work_of(const Triplets& given) {
  return {{"entries", static_cast<double>(given.values.size())}};
}

Trial first_trial(const Triplets& given, const std::function<Matrix()>& assemble) {
  const auto made = std::make_shared<Matrix>();
  return {work_of(given), [=] { *made = assemble(); }, [=] { return is_assembled(given, *made); },
          [=] { *made = {}; }};
}

Trial repeated_trial(const Triplets& given) {
  const auto plan = std::make_shared<AssemblyPlan<Matrix>>(Exec(), given.size, given.size,
                                                           given.rows, given.columns);
  const Matrix m = plan->assemble(Exec(), given.values);
  poison(m.values().data(), 8 * m.entry_count());
  return {work_of(given), [=] { plan->assemble(Exec(), given.values, m); },
          [=] { return is_assembled(given, m); }};
}

}  // namespace

Entrants open_assembly(const std::string& input) {
  const std::vector<std::string> fields = split(input, ':');
  const Triplets given = element_triplets(fields.at(0) == "tetrahedra", std::stoll(fields.at(1)),
                                          std::stoll(fields.at(2)), fields.at(3) == "shuffled");
  const auto ours = [given] {
    return from_triplets<Matrix>(Exec(), given.size, given.size, given.rows, given.columns,
                                 given.values);
  };
  Entrants entrants{{"triplets", "longstride", [=] { return first_trial(given, ours); }}};
#ifdef KOKKOS_ENABLE_CUDA
  entrants.push_back(
      {"triplets", "cub", [=] { return first_trial(given, peers::cub_assembly(given)); }});
#endif
  entrants.push_back({"again", "longstride", [=] { return repeated_trial(given); }});
  entrants.push_back({"again", "contiguous", [=] {
                        return ceiling_of(12 * std::ssize(given.values) + 8 * ours().entry_count());
                      }});
  return entrants;
}

}  // namespace longstride::benchmarks
