#pragma once

// Kokkos Kernels keeps two matrices with sorted rows: L with its ones, and U with the diagonal.

#include <climits>

#include <longstride/add.hpp>
#include <longstride/incomplete_lu.hpp>
#include "handle.hpp"
#include "spiluk_schedule.hpp"

namespace longstride::hooks {

template <class Matrix>
struct SplitOffsets {
  Matrix factors;
  Matrix l;
  Matrix u;

  KOKKOS_FUNCTION void operator()(Index row, Index& in_l, bool is_final) const {
    const auto begin = static_cast<Index>(factors.offsets()(row));
    if (is_final) {
      l.offsets()(row) = in_l;
      u.offsets()(row) = begin + row - in_l;
    }
    if (row < factors.row_count()) in_l += place_of(factors, row, row) - begin + 1;
  }
};

/// Copies the columns of the factors, or their values.
template <class Matrix, class View>
struct SplitEntries {
  Matrix factors;
  Matrix l;
  Matrix u;
  View from;
  View to_l;
  View to_u;
  RowLanes lanes;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    constexpr bool has_ones = !std::is_integral_v<typename View::value_type>;
    lanes.for_each_entry(factors, thread, [&](Index row, Index i) {
      const Index in_l = l.offsets()(row) + (i - factors.offsets()(row));
      const Index beyond_diagonal = in_l + 1 - l.offsets()(row + 1);
      if (beyond_diagonal <= 0) to_l(in_l) = has_ones && beyond_diagonal == 0 ? 1 : from(i);
      if (beyond_diagonal >= 0) to_u(u.offsets()(row) + beyond_diagonal) = from(i);
    });
  }
};

template <class Handle>
class Spiluk {
  using Exec = typename Handle::HandleExecSpace;
  using Matrix = typename Arrays<Handle>::Matrix;
  using Factors = IncompleteLu<Matrix, Exec>;

 public:
  explicit Spiluk(Handle& handle) : handle_(*handle.get_spiluk_handle()) {}

  template <class... Views>
  [[nodiscard]] Matrix square(const Views&... views) const {
    return Arrays<Handle>::matrix(rows_, rows_, views...);
  }

  Outcome analyse(int fill_level, const Matrix& a, const Matrix& l, const Matrix& u) const {
    if (handle_.is_block_enabled()) return Outcome::option;
    if (rows_ == 0) return Outcome::empty;
    if (std::cmp_less(handle_.get_level_idx().size(), rows_)) return Outcome::extents;
    const auto ilu = std::make_shared<Factors>(exec_, a, IluOptions{fill_level});
    const Matrix factors = ilu->factors();
    // Kokkos Kernels does not sum duplicates.
    const auto entries = static_cast<Index>(factors.columns().size());
    const Index distinct = fill_level == 0 ? entries : AddPlan(exec_, a, a).entry_count();
    if (distinct != a.entry_count()) return Outcome::pattern;
    Index in_l = 0;
    Kokkos::parallel_scan(label,
                          Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(exec_, 0, rows_ + 1),
                          SplitOffsets<Matrix>{factors, l, u}, in_l);
    const Index in_u = entries + rows_ - in_l;
    if (std::cmp_less(l.columns().size(), in_l) || std::cmp_less(u.columns().size(), in_u))
      return Outcome::extents;

    split(factors, l, u, factors.columns(), l.columns(), u.columns());
    handle_.set_nnzL(in_l);
    handle_.set_nnzU(in_u);
    schedule_row_by_row(exec_, handle_, ilu->level_sizes(exec_));
    exec_.fence(label);
    handle_.set_symbolic_complete();
    keep(handle_.get_level_nchunks(), ilu);
    return Outcome::served;
  }

  Outcome factor(const Matrix& a, const Matrix& l, const Matrix& u) const {
    const auto ilu = state_of<Factors>(handle_.get_level_nchunks());
    if (!ilu || handle_.is_block_enabled()) return Outcome::no_analysis;
    if (std::cmp_less(l.values().size(), handle_.get_nnzL()) ||
        std::cmp_less(u.values().size(), handle_.get_nnzU()))
      return Outcome::extents;
    try {
      ilu->update_values(exec_, a);
    } catch (const Error&) {
      // Kokkos Kernels takes this handle over, and replaces zero pivots.
      schedule_levels(handle_, l.offsets(), first_of(l.columns(), handle_.get_nnzL()));
      throw;
    }
    const Matrix factors = ilu->factors();
    split(factors, l, u, factors.values(), l.values(), u.values());
    exec_.fence(label);
    return Outcome::served;
  }

 private:
  static constexpr const char* label = "longstride::hooks::spiluk";

  template <class View>
  void split(const Matrix& factors, const Matrix& l, const Matrix& u, const View& from,
             const View& to_l, const View& to_u) const {
    const RowLanes lanes(exec_, factors);
    for_each_index(label, exec_, rows_ * lanes.count(),
                   SplitEntries<Matrix, View>{factors, l, u, from, to_l, to_u, lanes});
  }

  Exec exec_;
  typename Handle::SPILUKHandleType& handle_;
  Index rows_ = static_cast<Index>(handle_.get_nrows());
};

}  // namespace longstride::hooks

namespace LONGSTRIDE_HANDLE_CALLS {

template <int = 0, class... Parts, class AOffsets, class AColumns, class LOffsets, class LColumns,
          class UOffsets, class UColumns>
void spiluk_symbolic(
    longstride::hooks::KokkosKernelsHandle<Parts...>* handle,
    typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t fill_level,
    AOffsets& a_offsets, AColumns& a_columns, LOffsets& l_offsets, LColumns& l_columns,
    UOffsets& u_offsets, UColumns& u_columns, int streams = 1) {
  namespace hooks = longstride::hooks;
  using Handle = hooks::KokkosKernelsHandle<Parts...>;
  const auto serve = [&] {
    if constexpr (hooks::Arrays<Handle>::template can_serve<AOffsets, AColumns, LOffsets, LColumns,
                                                            UOffsets, UColumns>) {
      if (fill_level < 0 || streams != 1) return hooks::Outcome::option;
      const hooks::Spiluk ilu(*handle);
      return ilu.analyse(static_cast<int>(std::min<longstride::Index>(fill_level, INT_MAX)),
                         ilu.square(a_offsets, a_columns), ilu.square(l_offsets, l_columns),
                         ilu.square(u_offsets, u_columns));
    } else {
      return hooks::Outcome::types;
    }
  };
  if (hooks::offer(hooks::Call::spiluk_symbolic, serve)) return;
  spiluk_symbolic<Handle, AOffsets, AColumns, LOffsets, LColumns, UOffsets, UColumns>(
      hooks::in_sparse(handle), fill_level, a_offsets, a_columns, l_offsets, l_columns, u_offsets,
      u_columns, streams);
}

template <int = 0, class... Parts, class AOffsets, class AColumns, class AValues, class LOffsets,
          class LColumns, class LValues, class UOffsets, class UColumns, class UValues>
void spiluk_numeric(
    longstride::hooks::KokkosKernelsHandle<Parts...>* handle,
    typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t fill_level,
    AOffsets& a_offsets, AColumns& a_columns, AValues& a_values, LOffsets& l_offsets,
    LColumns& l_columns, LValues& l_values, UOffsets& u_offsets, UColumns& u_columns,
    UValues& u_values) {
  namespace hooks = longstride::hooks;
  using Handle = hooks::KokkosKernelsHandle<Parts...>;
  const auto serve = [&] {
    if constexpr (hooks::Arrays<Handle>::template can_serve<AOffsets, AColumns, AValues, LOffsets,
                                                            LColumns, LValues, UOffsets, UColumns,
                                                            UValues>) {
      const hooks::Spiluk ilu(*handle);
      return ilu.factor(ilu.square(a_offsets, a_columns, a_values),
                        ilu.square(l_offsets, l_columns, l_values),
                        ilu.square(u_offsets, u_columns, u_values));
    } else {
      return hooks::Outcome::types;
    }
  };
  if (hooks::offer(hooks::Call::spiluk_numeric, serve)) return;
  spiluk_numeric<Handle, AOffsets, AColumns, AValues, LOffsets, LColumns, LValues, UOffsets,
                 UColumns, UValues>(hooks::in_sparse(handle), fill_level, a_offsets, a_columns,
                                    a_values, l_offsets, l_columns, l_values, u_offsets, u_columns,
                                    u_values);
}

}  // namespace LONGSTRIDE_HANDLE_CALLS
