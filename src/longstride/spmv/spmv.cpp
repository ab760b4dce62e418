#include <longstride/spmv/multiply.hpp>

#include <longstride/elementwise/separate.hpp>

namespace longstride::detail::spmv {

namespace {

bool may_overwrite_array(const char* function, const Array& y, void* data, Index bytes,
                         Span places) {
  const Array part{
      static_cast<std::byte*>(data) + places.begin * bytes, bytes, 1, {places.size()}, {bytes}};
  return is_undecided(function, "y", y, "an array of the matrix", part);
}

}  // namespace

bool check_vectors(const char* function, const Csr& applied, const SpmvOperands& operands) {
  const Index row_count = applied.row_count;
  const Index column_count = applied.column_count;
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

bool may_overwrite_values(const char* function, const Array& y, void* values, ScalarType type,
                          Span entries) {
  return may_overwrite_array(function, y, values, element_bytes(type), entries);
}

bool may_overwrite(const Array& y, const Csr& matrix, Span entries) {
  const auto may_change = [&](IndexArray indices, Span places) {
    return may_overwrite_array("spmv", y, indices.data, indices.width(), places);
  };
  const bool of_values = may_overwrite_values("spmv", y, matrix.values, matrix.type, entries);
  const bool of_columns = may_change(matrix.columns, entries);
  return may_change(matrix.offsets, {0, smaller(matrix.offset_count, matrix.row_count + 1)}) ||
         of_values || of_columns;
}

template <class Exec>
SpmvFormat make_spmv_format(const Exec& exec, const Csr& matrix, Orientation orientation,
                            bool shares_values) {
  return format_for<FormOf<Exec>>(exec, matrix, orientation, shares_values);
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
  template SpmvFormat make_spmv_format(const Exec&, const Csr&, Orientation, bool);      \
  template void update_spmv_format(const Exec&, SpmvFormat&, const Csr&);                \
  template void multiply_by_format(const Exec&, const SpmvFormat&, const SpmvOperands&); \
  template void multiply_once(const Exec&, const Csr&, Orientation, const SpmvOperands&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::spmv
