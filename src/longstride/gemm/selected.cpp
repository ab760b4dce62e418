#include <longstride/gemm/selected.hpp>

#include <longstride/base/message.hpp>
#include <longstride/core/borrow.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/loops.hpp>

namespace longstride::detail::gemm {

/// Copies the indices, and finds repeats by marking them in a bitmap.
struct CheckIndices {
  struct value_type {
    Index least;
    Index greatest;
    Index first_invalid;
    Index repeated;
  };

  IndexArray given;
  Index step;
  Index extent;
  Index* copy;
  std::uint32_t* seen;

  KOKKOS_FUNCTION void init(value_type& found) const {
    found = {largest_index, -1, largest_index, -1};
  }

  KOKKOS_FUNCTION void join(value_type& found, const value_type& other) const {
    found = {smaller(found.least, other.least), larger(found.greatest, other.greatest),
             smaller(found.first_invalid, other.first_invalid),
             larger(found.repeated, other.repeated)};
  }

  KOKKOS_FUNCTION void operator()(Index position, value_type& found) const {
    const Index index = copy[position] = given.unchecked(position * step);
    if (index < 0 || index >= extent) return join(found, {largest_index, -1, position, -1});
    const std::uint32_t bit = 1U << index % 32;
    const bool again = (Kokkos::atomic_fetch_or(seen + index / 32, bit) & bit) != 0;
    join(found, {index, index, largest_index, again ? index : -1});
  }
};

template <class Exec>
std::shared_ptr<const SelectedIndices> select_indices(const Exec& exec, IndexArray given,
                                                      Index step, Index count, Index extent) {
  if (extent < 0) throw ShapeError(message("Selection", "the extent is negative: ", extent));
  Buffer indices = allocate<Index>("longstride::selection::indices", exec, count);
  const Lease seen =
      temporary<std::uint32_t>("longstride::selection::seen", exec, ceil_div(extent, 32));
  set_bytes(exec, seen.data(), seen.bytes(), 0);

  const CheckIndices check{given, step, extent, indices.data<Index>(), seen.data<std::uint32_t>()};
  CheckIndices::value_type found{};
  reduce_indices("longstride::selection::check", exec, count, check, found);
  if (found.first_invalid != largest_index) {
    throw ShapeError(message("Selection", "index ",
                             download_one(exec, check.copy + found.first_invalid), " at position ",
                             found.first_invalid, " is outside the extent ", extent));
  }
  const Span bounds = count > 0 ? Span{found.least, found.greatest + 1} : Span{};
  return std::make_shared<SelectedIndices>(
      SelectedIndices{std::move(indices), count, extent, bounds, found.repeated, home_of(exec)});
}

SelectedOperand SelectedOperand::with_rows(const char* function,
                                           std::shared_ptr<const SelectedIndices> chosen) const {
  require_made(function, "the Selection", chosen.get());
  if (rows) throw ShapeError(message(function, "these ", function, " are selected already"));
  if (chosen->extent != operand.rows.extent) {
    throw ShapeError(message(function, "the selection was made for an extent of ", chosen->extent,
                             " but the matrix has ", operand.rows.extent, " ", function));
  }
  Operand gathered = operand;
  gathered.rows = {chosen->count, operand.rows.stride, chosen->indices.data<Index>()};
  return {gathered, std::move(chosen), columns, is_batch};
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                             \
  template std::shared_ptr<const SelectedIndices> select_indices(const Exec&, IndexArray, Index, \
                                                                 Index, Index);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::gemm
