#include <longstride/spgemm/phases.hpp>

namespace longstride::detail {
namespace {

constexpr const char* reuse = "SpgemmPlan::multiply";
constexpr const char* offsets_label = "longstride::spgemm::offsets";

}  // namespace

template <class Exec>
SpgemmAnalysis analyse_product(const char* function, const Exec& exec, const Csr& a, const Csr& b) {
  return symbolic_phase<FormOf<Exec>>(function, exec, a, b);
}

template <class Exec>
void check_factors(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b) {
  const auto [first, second] = inspect_factors(reuse, exec, a, b);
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
  numeric_phase<FormOf<Exec>>(exec, plan, a, b, c);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                         \
  template SpgemmAnalysis analyse_product(const char*, const Exec&, const Csr&, const Csr&); \
  template void check_factors(const Exec&, const SpgemmAnalysis&, const Csr&, const Csr&);   \
  template void write_product(const Exec&, const SpgemmAnalysis&, const Csr&, const Csr&,    \
                              const Csr&);                                                   \
  template void refresh_product(const Exec&, const SpgemmAnalysis&, const Csr&, const Csr&,  \
                                const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
