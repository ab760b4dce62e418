#include <longstride/spmv/multiply.hpp>

#include <longstride/elementwise/separate.hpp>

namespace longstride::detail::spmv {

bool check_spmv_operands(const char* function, Index row_count, Index column_count,
                         const SpmvOperands& operands) {
  const Array& x = operands.x;
  const Array& y = operands.y;
  if (x.extent[0] != column_count || y.extent[0] != row_count || x.extent[1] != y.extent[1]) {
    throw ShapeError(message(function, "the matrix, as it is applied, is ", row_count, " x ",
                             column_count, ", but x is ", x.shape(), " and y is ", y.shape()));
  }
  require_allocated(function, "x", x);
  require_allocated(function, "y", y);
  require_distinct_elements(function, y);
  return is_undecided(function, "y", y, "x", x);
}

bool may_overwrite(const Array& y, const Csr& matrix, Index entry_count) {
  const auto may_change = [&](void* data, Index bytes, Index count) {
    const Array part{static_cast<std::byte*>(data), bytes, 1, {count}, {bytes}};
    return int{is_undecided("spmv", "y", y, "an array of the matrix", part)};
  };
  const Index offset_count = smaller(matrix.offset_count, matrix.row_count + 1);
  return may_change(matrix.values, element_bytes(matrix.type), entry_count) +
             may_change(matrix.columns.data, matrix.columns.width(), entry_count) +
             may_change(matrix.offsets.data, matrix.offsets.width(), offset_count) >
         0;
}

template <class Exec>
SpmvFormat make_spmv_format(const Exec& exec, const Csr& matrix, Orientation orientation) {
  return format_for<FormOf<Exec>>(exec, matrix, orientation);
}

template <class Exec>
void update_spmv_format(const Exec& exec, SpmvFormat& format, const Csr& matrix) {
  refresh_format<FormOf<Exec>>(exec, format, matrix);
}

template <class Exec>
void multiply_by_format(const Exec& exec, const SpmvFormat& format, const SpmvOperands& operands) {
  multiply_planned<FormOf<Exec>>(exec, format, operands);
}

template <class Exec>
void multiply_once(const Exec& exec, const Csr& matrix, Orientation orientation,
                   const SpmvOperands& operands) {
  multiply_unplanned<FormOf<Exec>>(exec, matrix, orientation, operands);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                     \
  template SpmvFormat make_spmv_format(const Exec&, const Csr&, Orientation);            \
  template void update_spmv_format(const Exec&, SpmvFormat&, const Csr&);                \
  template void multiply_by_format(const Exec&, const SpmvFormat&, const SpmvOperands&); \
  template void multiply_once(const Exec&, const Csr&, Orientation, const SpmvOperands&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::spmv
