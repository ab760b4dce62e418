// The large cases of from_triplets, AssemblyPlan and diagonal, and their sweeps.

#include <longstride/assembly.hpp>

#include <longstride/diagonal.hpp>
#include "large/cases.hpp"

namespace longstride::tests {
namespace {

constexpr Index giga = Index{1} << 30;
using Matrix = CsrMatrix<float, unsigned, Index>;

/// Place p is entry p / rows of row p % rows, whose columns begin at the diagonal.
Index count_wrong_assembly(const Exec& exec, Index count, Index entries, Index size) {
  const auto rows = make_vector<unsigned>(count);
  const auto columns = make_vector<unsigned>(count);
  const auto values = make_vector<float>(count);
  for_all(
      count,
      KOKKOS_LAMBDA(Index t) {
        rows(t) = static_cast<unsigned>(t % entries % size);
        columns(t) = rows(t) + static_cast<unsigned>(t % entries / size);
        values(t) = small_mark(t);
      },
      exec);
  const Index column_count = size + entries / size;
  Index wrong = 0;
  for (const bool uses_plan : {false, true}) {
    const Matrix m =
        uses_plan
            ? AssemblyPlan<Matrix>(exec, size, column_count, rows, columns).assemble(exec, values)
            : from_triplets<Matrix>(exec, size, column_count, rows, columns, values);
    if (std::ssize(m.values()) != entries) return entries;
    const auto line = make_vector<float>(size);
    diagonal(exec, m, line);
    wrong += count_if(
        entries,
        KOKKOS_LAMBDA(Index place) {
          float sum = 0;
          for (Index t = place; t < count; t += entries) sum += small_mark(t);
          const Index row = place % size;
          const Index entry = m.offsets()(row) + place / size;
          return entry >= m.offsets()(row + 1) || m.columns()(entry) != row + place / size ||
                 m.values()(entry) != sum || (place < size && line(row) != sum);
        },
        exec);
  }
  return wrong;
}

using Assembly = CaseTest<AssemblyCase>;
TEST_P(Assembly, Sweep) { expect_right(); }
INSTANTIATE_TEST_SUITE_P(
    , Assembly,
    Assembly::chosen({{"long_rows", {3'000'001, 1'000'003, 3}, true},
                      {"triplets_5e8", {500'000'000, 100'000'007, 4'000'000}, false},
                      {"triplets_1_5e9", {1'500'000'000, 300'000'007, 10'000'000}, false},
                      {"triplets_beyond_2_31", {2 * giga + 9, 50'000'017, 2'000'000}, false},
                      {"triplets_beyond_2_32", {4 * giga + 9, 50'000'017, 2'000'000}, false},
                      {"entries_beyond_2_31", {2 * giga + 99, 2 * giga + 9, 60'000'000}, false}}),
    Assembly::name);

}  // namespace

Index AssemblyCase::bytes() const {
  return triplets * (triplets > UINT32_MAX ? 26 : 21) + 16 * entries + 32 * rows;
}

Index AssemblyCase::count_wrong(const Exec& exec) const {
  return count_wrong_assembly(exec, triplets, entries, rows);
}

}  // namespace longstride::tests
