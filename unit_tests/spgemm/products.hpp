#pragma once

#include <map>

#include <longstride/sparse/inspect.hpp>
#include <longstride/sparse/traits.hpp>
#include "spgemm/forms.hpp"
#include "support/sparse.hpp"

namespace longstride::tests {

inline Rows reference_product(const Rows& a, const Rows& b) {
  Rows c{b.column_count, {}};
  for (const auto& row : a.rows) {
    std::map<Index, Complex> sums;
    for (const auto& left : row) {
      for (const auto& right : b.rows[left.column]) sums[right.column] += left.value * right.value;
    }
    c.rows.emplace_back();
    for (const auto& [column, sum] : sums) c.rows.back().push_back({column, sum});
  }
  return c;
}

inline Rows identity_rows(Index size) {
  Rows rows{size, {}};
  for (Index row = 0; row < size; ++row) rows.rows.push_back({{row, 1}});
  return rows;
}

/// Makes the product, and then refreshes it: later with columns that the plan knows, and at last by
/// a map.
template <class Sparse>
void expect_product(Form form, const Rows& left, const Rows& right) {
  const auto a = left.as<Sparse>();
  const auto b = right.as<Sparse>();
  const detail::Csr first = detail::lower_sparse(a);
  const detail::Csr second = detail::lower_sparse(b);
  const SpgemmForm steps = spgemm_in(form);
  auto plan = steps.analyse("test", Exec(), {}, first, second, {});
  const auto c = detail::allocate_csr<Sparse>("test", Exec(), a.row_count(), b.column_count(),
                                              plan.entry_count);
  const detail::Csr product = detail::lower_sparse(c);
  const Rows expected = reference_product(left, right);
  const int mapped_use = form == Form::native ? 3 : 2;
  for (int use = 0; use <= mapped_use; ++use) {
    if (use == mapped_use) give_map(plan, first, second);
    Kokkos::deep_copy(c.values(), 77);
    if (use == 0) {
      steps.write(Exec(), plan, first, second, product, detail::spgemm::Target::fresh);
    } else {
      // This spares slow, emulated teams the refresh that only finds the hash.
      if (form != Form::native) plan.product_hash.learn(detail::scan_pattern(Exec(), product).hash);
      steps.refresh(Exec(), plan, first, second, product);
    }
    ASSERT_TRUE(Rows::of(c) == expected) << "use " << use;
  }
}

}  // namespace longstride::tests
