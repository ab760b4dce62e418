#pragma once

#include <optional>

#include <longstride/elementwise/temporary.hpp>
#include <longstride/spmv/format.hpp>
#include <longstride/spmv/host/tile_product.hpp>
#include <longstride/spmv/team/slice_product.hpp>
#include <longstride/spmv/team/tile_product.hpp>

namespace longstride::detail::spmv {

/// Returns whether x has to go through a temporary, since its overlap with y is undecided.
bool check_spmv_operands(const char* function, Index row_count, Index column_count,
                         const SpmvOperands& operands);

/// Throws OverlapError if writing `y` would change the matrix, and returns whether it may.
bool may_overwrite(const Array& y, const Csr& matrix, Index entry_count);

template <class Form, class Scalar, class Exec>
void run_pass(const Exec& exec, const SpmvFormat& format, const SpmvPass<Scalar>& pass) {
  if constexpr (!TeamForm<Form>) {
    multiply_tiles_on_host(KokkosHostExecutor<Exec>(exec), format,
                           {to_parts(pass.alpha), pass.x.as_array(bytes_of<Scalar>),
                            to_parts(pass.beta), pass.y.as_array(bytes_of<Scalar>)},
                           reinterpret_cast<std::byte*>(pass.carries));
  } else if (format.slices.count > 0) {
    multiply_slices<Form>(exec, format, pass);
  } else {
    multiply_tiles_on_teams<Form>(exec, format, pass);
  }
}

/// Each pass over the matrix serves a few columns. All memory is taken before the first.
template <class Form, class Scalar, class Exec>
void run_passes(const Exec& exec, const SpmvFormat& format, const SpmvOperands& operands) {
  constexpr Index bytes = bytes_of<Scalar>;
  const auto x = DenseColumns::of(operands.x);
  const auto y = DenseColumns::of(operands.y);
  const Index width = smaller<Index>(x.count, tuning::pass_width<Scalar>);
  const auto packs = [&](Index columns) {
    return format.packs_x && !x.is_row_major() && columns >= tuning::fewest_across;
  };
  const Lease carries =
      borrow(format.pool, "longstride::spmv::carries", exec,
             format.tiles.splits_rows ? 2 * format.tiles.count * width * bytes : 0);
  const Lease packed_x =
      borrow(format.pool, "longstride::spmv::x", exec, packs(width) ? x.rows * width * bytes : 0);

  for_each_tile({0, x.count}, width, [&](Span columns) {
    const Index count = columns.size();
    SpmvPass<Scalar> pass{from_parts<Scalar>(operands.alpha), from_parts<Scalar>(operands.beta),
                          x.part(columns.begin, count), y.part(columns.begin, count),
                          carries.data<Scalar>()};
    if (packs(count)) {
      const DenseColumns packed{packed_x.data(), x.rows, count, count * bytes, bytes};
      copy_bytes(exec, packed.as_array(bytes), pass.x.as_array(bytes));
      pass.x = packed;
    }
    run_pass<Form>(exec, format, pass);
  });
}

template <class Form, class Exec>
void multiply_checked(const Exec& exec, const SpmvFormat& format, SpmvOperands operands,
                      bool copies_x) {
  if (operands.y.size() == 0) return;
  std::optional<Temporary> copy;
  if (copies_x) operands.x = copy.emplace("longstride::spmv::temporary", exec, operands.x).array;
  with_scalar(format.type,
              [&]<class Scalar>(Scalar) { run_passes<Form, Scalar>(exec, format, operands); });
}

template <class Form, class Exec>
void multiply_planned(const Exec& exec, const SpmvFormat& format, const SpmvOperands& operands) {
  multiply_checked<Form>(exec, format, operands,
                         check_spmv_operands("SpmvPlan::multiply", format.row_count(),
                                             format.column_count(), operands));
}

/// Cuts the caller's own arrays into tiles.
template <class Form, class Exec>
void multiply_unplanned(const Exec& exec, const Csr& matrix, Orientation orientation,
                        const SpmvOperands& operands) {
  SpmvFormat format = inspected_format("spmv", exec, matrix, orientation);
  const bool copies_x =
      check_spmv_operands("spmv", format.row_count(), format.column_count(), operands);
  if (operands.y.size() == 0) return;
  const bool copies_matrix = may_overwrite(operands.y, matrix, format.given.entry_count);
  const AppliedRows applied(exec, matrix, format.given, orientation, !format.given.is_ascending);
  if (copies_matrix) {
    keep_tiles<Form>(exec, applied.rows(), applied.entry_count(), format);
    copy_values<Form>(exec, applied.rows(), format);
  } else {
    cut_into_tiles(exec, applied.rows(), applied.entry_count(), tile_size_of<Form>, format);
  }
  multiply_checked<Form>(exec, format, operands, copies_x);
}

}  // namespace longstride::detail::spmv
