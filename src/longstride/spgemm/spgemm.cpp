#include <longstride/spgemm/phases.hpp>

namespace longstride::detail {
namespace {

constexpr const char* reuse = "SpgemmPlan::multiply";
constexpr const char* offsets_label = "longstride::spgemm::offsets";

/// Kernels write the columns of C with its values. Where those columns are a factor's too, the
/// product goes to a temporary, and C takes only its values.
template <class Exec>
void refresh_only_values(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b,
                         const Csr& c) {
  constexpr const char* label = "longstride::spgemm::temporary";
  const Index bytes = plan.entry_count * element_bytes(c.type);
  const IndexBuffer columns(label, exec, plan.entry_count, c.column_count - 1);
  const Buffer values = allocate(label, exec, bytes);
  Csr product = c;
  product.columns = columns.array;
  product.values = values.data();
  numeric_phase<FormOf<Exec>>(exec, plan, a, b, product);
  if (!same_indices(label, exec, c.columns, product.columns, plan.entry_count)) {
    throw OverlapError(
        message(reuse, "C shares its ", plan.entry_count,
                " columns with a factor, but they are not the sorted columns of the product"));
  }
  copy_bytes(exec, Array{static_cast<std::byte*>(c.values), 1, 1, {bytes}, {1}},
             Array{values.data(), 1, 1, {bytes}, {1}});
}

}  // namespace

template <class Exec>
SpgemmAnalysis analyse_product(const char* function, const Exec& exec, const Csr& a, const Csr& b) {
  return symbolic_phase<FormOf<Exec>>(function, exec, a, b);
}

template <class Exec>
SpgemmAnalysis analyse_single_product(const Exec& exec, const Csr& a, const Csr& b) {
  SpgemmAnalysis plan = analyse_product("spgemm", exec, a, b);
  plan.merged_a.settle(exec, a);
  plan.merged_b.settle(exec, b);
  return plan;
}

template <class Exec>
void check_factors(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b) {
  const auto [first, second] = inspect_factors(reuse, exec, a, b, false);
  require_same_pattern(reuse, "A", first, plan.a);
  require_same_pattern(reuse, "B", second, plan.b);
}

template <class Exec>
void write_product(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b,
                   const Csr& c) {
  fill_product<FormOf<Exec>>(exec, plan, a, b, c);
}

template <class Exec>
void refresh_product(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b,
                     const Csr& c) {
  check_factors(exec, plan, a, b);
  if (c.row_count != a.row_count || c.column_count != b.column_count) {
    throw ShapeError(message(reuse, "C is ", c.row_count, " x ", c.column_count,
                             " but the product is ", a.row_count, " x ", b.column_count));
  }
  require_separate_entries(reuse, c, std::min(c.capacity, plan.entry_count), a, plan.a.entry_count);
  require_separate_entries(reuse, c, std::min(c.capacity, plan.entry_count), b, plan.b.entry_count);
  require_index_range(reuse, c, c.column_count, plan.entry_count);
  if (c.capacity < plan.entry_count ||
      !same_indices(offsets_label, exec, c.offsets, IndexArray::of(plan.rows().offsets),
                    std::min(c.offset_count, c.row_count + 1))) {
    throw StructureError(message(reuse, "C does not have the pattern of this product, with its ",
                                 plan.entry_count, " entries"));
  }
  if (shares_columns(c, plan.entry_count, a, plan.a.entry_count) ||
      shares_columns(c, plan.entry_count, b, plan.b.entry_count)) {
    return refresh_only_values(exec, plan, a, b, c);
  }
  numeric_phase<FormOf<Exec>>(exec, plan, a, b, c);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                         \
  template SpgemmAnalysis analyse_product(const char*, const Exec&, const Csr&, const Csr&); \
  template SpgemmAnalysis analyse_single_product(const Exec&, const Csr&, const Csr&);       \
  template void check_factors(const Exec&, const SpgemmAnalysis&, const Csr&, const Csr&);   \
  template void write_product(const Exec&, const SpgemmAnalysis&, const Csr&, const Csr&,    \
                              const Csr&);                                                   \
  template void refresh_product(const Exec&, const SpgemmAnalysis&, const Csr&, const Csr&,  \
                                const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
