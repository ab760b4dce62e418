#pragma once

#include <optional>

#include <longstride/add.hpp>
#include "handle.hpp"
#include "long_rows.hpp"

namespace longstride::hooks {

/// Where each entry of a term goes in its row of the sum. Kokkos Kernels' sum of unsorted rows
/// needs that, and two entries in one place are duplicates.
template <class Matrix, class Places>
struct FindPlacesInSum {
  Matrix term;
  Matrix sum;
  Places places;
  Kokkos::View<bool*, typename Matrix::memory_space> is_taken;

  KOKKOS_FUNCTION void operator()(Index row, Index& duplicates) const {
    for (auto i = term.offsets()(row); i < term.offsets()(row + 1); ++i) {
      const Index place = place_of(sum, row, term.columns()(i));
      places(i) = place - sum.offsets()(row);
      duplicates += is_taken(place) ? 1 : 0;
      is_taken(place) = true;
    }
  }
};

template <class Handle, class Exec>
class Spadd {
  using Matrix = typename Arrays<Handle, Exec>::Matrix;

 public:
  Spadd(const Exec& exec, Handle& handle) : exec_(exec), handle_(handle.get_spadd_handle()) {}

  Outcome analyse(const Matrix& a, const Matrix& b,
                  const typename Matrix::offsets_view& c_offsets) const {
    const Index rows = a.row_count();
    if (rows == 0) return Outcome::empty;
    if (static_cast<Index>(c_offsets.size()) <= rows) return Outcome::extents;
    if (handle_->is_input_sorted() && is_merged_sooner(a, b)) return Outcome::slower;
    const auto plan = std::make_shared<Plan>(exec_, a, b);
    std::optional<Places> a_places;
    std::optional<Places> b_places;
    if (handle_->is_input_strict_crs()) {
      a_places = b_places = new_places(0);
    } else {
      const Matrix sum(rows, a.column_count(), plan->offsets(exec_), plan->columns(exec_), {});
      a_places = places_in(sum, a);
      b_places = places_in(sum, b);
      // Kokkos Kernels adds duplicates in another order.
      if (!a_places || !b_places) return Outcome::pattern;
    }
    plan->offsets(exec_, c_offsets);

    if (has_sparse_vendor && handle_->is_input_strict_crs()) {
      // Rows that may have duplicates never go to a vendor's library.
      std::destroy_at(handle_);
      std::construct_at(handle_, true, false);
    }
    handle_->set_a_b_pos(*a_places, *b_places);
    handle_->set_c_nnz(plan->entry_count());
    handle_->set_call_symbolic();
    handle_->set_call_numeric(false);
    keep(handle_->get_a_pos(), plan);
    return Outcome::served;
  }

  Outcome add(const typename Matrix::value_type& alpha, const Matrix& a,
              const typename Matrix::value_type& beta, const Matrix& b, const Matrix& c) const {
    const auto plan = state_of<Plan>(handle_->get_a_pos());
    if (!plan) return Outcome::no_analysis;
    plan->columns(exec_, c.columns());
    plan->add(exec_, alpha, a, beta, b, c);
    handle_->set_call_numeric();
    return Outcome::served;
  }

 private:
  using Plan = AddPlan<Matrix, Matrix, Matrix, Exec>;
  using Places = typename Handle::SPADDHandleType::nnz_lno_view_t;

  static constexpr Index most_host_row_entries = 32;
  static constexpr Index most_thread_entries = 256;
  static constexpr Index most_entries = Index{3} << 22;
  static constexpr Index most_warps = Index{5} << 16;
  static constexpr Index least_warp_entries = 64;
  static constexpr Index harmless_length = 2048;
  /// Looking for a long row would be a large part of such a sum.
  static constexpr Index harmless_entries = Index{1} << 16;

  /// Whether sorted terms are merged, row by row, before our plan is made. Few sums are repeated.
  /// Kokkos Kernels gives a row to a thread, and cuSPARSE to a warp.
  [[nodiscard]] bool is_merged_sooner(const Matrix& a, const Matrix& b) const {
    const Index rows = a.row_count();
    const auto entries = static_cast<Index>(a.columns().size() + b.columns().size());
    if (!is_device<Exec>) return entries / rows < most_host_row_entries;
    const bool suits_rows = goes_to_cusparse<Handle, Exec> && handle_->is_input_strict_crs()
                                ? rows <= most_warps || entries / rows >= least_warp_entries
                                : entries <= most_entries && entries / rows < most_thread_entries;
    const auto is_uneven = [&](const Matrix& term) {
      return has_long_row(exec_, term.offsets().data(), rows, term.columns().size(),
                          harmless_length);
    };
    return suits_rows && (entries <= harmless_entries || !(is_uneven(a) || is_uneven(b)));
  }

  /// Never empty, since it is also our key.
  static Places new_places(std::size_t count) {
    return Places(Kokkos::view_alloc(Kokkos::WithoutInitializing, "longstride::hooks::places"),
                  count + 1);
  }

  /// None if the term has duplicates.
  [[nodiscard]] std::optional<Places> places_in(const Matrix& sum, const Matrix& term) const {
    const std::string label = "longstride::hooks::places";
    const FindPlacesInSum<Matrix, Places> find{
        term, sum, new_places(term.columns().size()),
        Kokkos::View<bool*, typename Matrix::memory_space>(Kokkos::view_alloc(exec_, label),
                                                           sum.columns().size())};
    Index duplicates = 0;
    reduce_indices(label, exec_, term.row_count(), find, duplicates);
    return duplicates == 0 ? std::optional(find.places) : std::nullopt;
  }

  const Exec& exec_;
  typename Handle::SPADDHandleType* handle_;
};

}  // namespace longstride::hooks

namespace LONGSTRIDE_HANDLE_CALLS {

template <int = 0, class Exec, class... Parts, class AOffsets, class AColumns, class BOffsets,
          class BColumns, class COffsets>
void spadd_symbolic(const Exec& exec, longstride::hooks::KokkosKernelsHandle<Parts...>* handle,
                    typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t m,
                    typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t n,
                    AOffsets a_offsets, AColumns a_columns, BOffsets b_offsets, BColumns b_columns,
                    COffsets c_offsets) {
  namespace hooks = longstride::hooks;
  using Handle = hooks::KokkosKernelsHandle<Parts...>;
  using Arrays = hooks::Arrays<Handle, Exec>;
  const auto serve = [&] {
    if constexpr (Arrays::template can_serve<AOffsets, AColumns, BOffsets, BColumns, COffsets>) {
      return hooks::Spadd(exec, *handle)
          .analyse(Arrays::matrix(m, n, a_offsets, a_columns),
                   Arrays::matrix(m, n, b_offsets, b_columns), Arrays::borrowed(c_offsets));
    } else {
      return hooks::Outcome::types;
    }
  };
  if (hooks::offer(hooks::Call::spadd_symbolic, serve)) return;
  spadd_symbolic<Exec, Handle, AOffsets, AColumns, BOffsets, BColumns, COffsets>(
      hooks::in_sparse(exec), handle, m, n, a_offsets, a_columns, b_offsets, b_columns, c_offsets);
}

template <int = 0, class Exec, class... Parts, class AOffsets, class AColumns, class Alpha,
          class AValues, class BOffsets, class BColumns, class Beta, class BValues, class COffsets,
          class CColumns, class CValues>
void spadd_numeric(const Exec& exec, longstride::hooks::KokkosKernelsHandle<Parts...>* handle,
                   typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t m,
                   typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t n,
                   AOffsets a_offsets, AColumns a_columns, AValues a_values, Alpha alpha,
                   BOffsets b_offsets, BColumns b_columns, BValues b_values, Beta beta,
                   COffsets c_offsets, CColumns c_columns, CValues c_values) {
  namespace hooks = longstride::hooks;
  using Handle = hooks::KokkosKernelsHandle<Parts...>;
  using Arrays = hooks::Arrays<Handle, Exec>;
  const auto serve = [&] {
    if constexpr (Arrays::template can_serve<AOffsets, AColumns, AValues, BOffsets, BColumns,
                                             BValues, COffsets, CColumns, CValues> &&
                  Arrays::template are_values<AValues, BValues, CValues>) {
      return hooks::Spadd(exec, *handle)
          .add(alpha, Arrays::matrix(m, n, a_offsets, a_columns, a_values), beta,
               Arrays::matrix(m, n, b_offsets, b_columns, b_values),
               Arrays::matrix(m, n, c_offsets, c_columns, c_values));
    } else {
      return hooks::Outcome::types;
    }
  };
  if (hooks::offer(hooks::Call::spadd_numeric, serve)) return;
  spadd_numeric<Exec, Handle, AOffsets, AColumns, Alpha, AValues, BOffsets, BColumns, Beta, BValues,
                COffsets, CColumns, CValues>(hooks::in_sparse(exec), handle, m, n, a_offsets,
                                             a_columns, a_values, alpha, b_offsets, b_columns,
                                             b_values, beta, c_offsets, c_columns, c_values);
}

}  // namespace LONGSTRIDE_HANDLE_CALLS
