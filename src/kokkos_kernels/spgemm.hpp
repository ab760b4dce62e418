#pragma once

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spgemm_handle.hpp>

#include <longstride/spgemm.hpp>
#include "spgemm_repeats.hpp"

namespace longstride::hooks {

/// `plan` and `repeats` have the types of the handle.
struct SpgemmState {
  std::any plan;
  KokkosSparse::SPGEMMAlgorithm algorithm;  ///< As the application chose it.
  std::any repeats;                         ///< Empty unless cuSPARSE would have made the product.
};

/// For the numeric phases that no vendor's library has.
template <class Handle, class Phase>
void with_chosen_algorithm(Handle& outer, const Phase& phase) {
  auto* handle = outer.get_spgemm_handle();
  const auto state = has_sparse_vendor && handle != nullptr
                         ? state_of<SpgemmState>(handle->persistent_c_xadj)
                         : nullptr;
  if (state) handle->set_algorithm_type(state->algorithm);
  phase();
  if (state) handle->set_algorithm_type(KokkosSparse::SPGEMM_SERIAL);
}

template <class Handle>
class Spgemm {
  using Exec = typename Handle::HandleExecSpace;
  using Matrix = typename Arrays<Handle>::Matrix;

 public:
  explicit Spgemm(Handle& handle) : handle_(handle.get_spgemm_handle()) {}

  template <class Offsets>
  Outcome analyse(const Matrix& a, const Matrix& b, const Offsets& c_offsets) const {
    if (handle_ == nullptr || handle_->is_symbolic_called()) return Outcome::no_analysis;
    if (a.row_count() == 0 || a.columns().size() == 0 || b.columns().size() == 0)
      return Outcome::empty;
    if (static_cast<Index>(c_offsets.size()) <= a.row_count()) return Outcome::extents;
    const Exec exec;
    const auto plan = std::make_shared<Plan>(exec, a, b);
    if (std::cmp_greater(plan->entry_count(),
                         std::numeric_limits<typename Matrix::offset_type>::max()))
      return Outcome::too_large;
    plan->offsets(exec, c_offsets);

    handle_->checkMatrixIdentitiesSymbolic(a.offsets(), a.columns(), b.offsets(), b.columns());
    handle_->set_c_nnz(plan->entry_count());
    handle_->set_call_symbolic();
    handle_->set_computed_rowptrs();
    handle_->persistent_c_xadj = decltype(handle_->persistent_c_xadj)(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "longstride::hooks::key"), 1);
    SpgemmState state{plan, handle_->get_algorithm_type(), {}};
    if constexpr (goes_to_cusparse<Handle>) {
      if (state.algorithm != KokkosSparse::SPGEMM_SERIAL &&
          state.algorithm != KokkosSparse::SPGEMM_DEBUG)
        state.repeats = RepeatedProduct<Handle>::with_symbolic_phase();
    }
    keep(handle_->persistent_c_xadj, std::make_shared<SpgemmState>(std::move(state)));
    // The one algorithm that never goes to a vendor's library.
    if (has_sparse_vendor) handle_->set_algorithm_type(KokkosSparse::SPGEMM_SERIAL);
    return Outcome::served;
  }

  /// If it declines, Kokkos Kernels goes on with `successor`, which it may have replaced.
  Outcome multiply(const Matrix& a, const Matrix& b, const Matrix& c, Handle*& successor) const {
    const auto state =
        handle_ != nullptr ? state_of<SpgemmState>(handle_->persistent_c_xadj) : nullptr;
    if (!state) return Outcome::no_analysis;
    auto* repeats = std::any_cast<RepeatedProduct<Handle>>(&state->repeats);
    if (repeats != nullptr && repeats->cusparse_handle() != nullptr) {
      successor = repeats->cusparse_handle();
      return Outcome::slower;
    }
    const Exec exec;
    Plan& plan = *std::any_cast<const std::shared_ptr<Plan>&>(state->plan);
    plan.multiply(exec, a, b, c);
    // Kokkos Kernels' own product waits, and cuSPARSE's does not.
    if (repeats != nullptr) {
      repeats->count(exec, plan, a, b);
    } else {
      exec.fence("longstride::hooks::spgemm");
    }
    handle_->set_call_numeric();
    handle_->set_computed_entries();
    return Outcome::served;
  }

 private:
  using Plan = SpgemmPlan<Matrix, Matrix, Matrix, Exec>;

  typename Handle::SPGEMMHandleType* handle_;
};

}  // namespace longstride::hooks

namespace LONGSTRIDE_HANDLE_CALLS {

template <int = 0, class... Parts, class AOffsets, class AColumns, class BOffsets, class BColumns,
          class COffsets>
void spgemm_symbolic(longstride::hooks::KokkosKernelsHandle<Parts...>* handle,
                     typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t m,
                     typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t k,
                     typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t n,
                     AOffsets a_offsets, AColumns a_columns, bool transposes_a, BOffsets b_offsets,
                     BColumns b_columns, bool transposes_b, COffsets c_offsets,
                     bool wants_offsets = false) {
  namespace hooks = longstride::hooks;
  using Handle = hooks::KokkosKernelsHandle<Parts...>;
  using Arrays = hooks::Arrays<Handle>;
  const auto serve = [&] {
    if constexpr (Arrays::template can_serve<AOffsets, AColumns, BOffsets, BColumns, COffsets>) {
      if (transposes_a || transposes_b) return hooks::Outcome::option;
      return hooks::Spgemm(*handle).analyse(Arrays::matrix(m, k, a_offsets, a_columns),
                                            Arrays::matrix(k, n, b_offsets, b_columns),
                                            Arrays::borrowed(c_offsets));
    } else {
      return hooks::Outcome::types;
    }
  };
  if (hooks::offer(hooks::Call::spgemm_symbolic, serve)) return;
  spgemm_symbolic<Handle, AOffsets, AColumns, BOffsets, BColumns, COffsets>(
      hooks::in_sparse(handle), m, k, n, a_offsets, a_columns, transposes_a, b_offsets, b_columns,
      transposes_b, c_offsets, wants_offsets);
}

template <int = 0, class... Parts, class AOffsets, class AColumns, class AValues, class BOffsets,
          class BColumns, class BValues, class COffsets, class CColumns, class CValues>
void spgemm_numeric(
    longstride::hooks::KokkosKernelsHandle<Parts...>* handle,
    typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t m,
    typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t k,
    typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t n,
    AOffsets a_offsets, AColumns a_columns, AValues a_values, bool transposes_a, BOffsets b_offsets,
    BColumns b_columns, BValues b_values, bool transposes_b, COffsets c_offsets,
    CColumns& c_columns, CValues& c_values,
    typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t block_size = 1) {
  namespace hooks = longstride::hooks;
  using Handle = hooks::KokkosKernelsHandle<Parts...>;
  using Arrays = hooks::Arrays<Handle>;
  const auto serve = [&] {
    if constexpr (Arrays::template can_serve<AOffsets, AColumns, AValues, BOffsets, BColumns,
                                             BValues, COffsets, CColumns, CValues>) {
      if (transposes_a || transposes_b || block_size > 1) return hooks::Outcome::option;
      return hooks::Spgemm(*handle).multiply(Arrays::matrix(m, k, a_offsets, a_columns, a_values),
                                             Arrays::matrix(k, n, b_offsets, b_columns, b_values),
                                             Arrays::matrix(m, n, c_offsets, c_columns, c_values),
                                             handle);
    } else {
      return hooks::Outcome::types;
    }
  };
  if (hooks::offer(hooks::Call::spgemm_numeric, serve)) return;
  const auto original = [&] {
    spgemm_numeric<Handle, AOffsets, AColumns, AValues, BOffsets, BColumns, BValues, COffsets,
                   CColumns, CValues>(hooks::in_sparse(handle), m, k, n, a_offsets, a_columns,
                                      a_values, transposes_a, b_offsets, b_columns, b_values,
                                      transposes_b, c_offsets, c_columns, c_values, block_size);
  };
  if (block_size > 1) return hooks::with_chosen_algorithm(*handle, original);
  original();
}

}  // namespace LONGSTRIDE_HANDLE_CALLS

namespace KokkosSparse {

namespace Experimental {

template <int = 0, class... Parts, class AOffsets, class AColumns, class AValues, class BOffsets,
          class BColumns, class BValues, class COffsets, class CColumns, class CValues,
          class Diagonal>
void spgemm_jacobi(longstride::hooks::KokkosKernelsHandle<Parts...>* handle,
                   typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t m,
                   typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t k,
                   typename longstride::hooks::KokkosKernelsHandle<Parts...>::const_nnz_lno_t n,
                   AOffsets a_offsets, AColumns a_columns, AValues a_values, bool transposes_a,
                   BOffsets b_offsets, BColumns b_columns, BValues b_values, bool transposes_b,
                   COffsets c_offsets, CColumns& c_columns, CValues& c_values,
                   typename CValues::const_value_type omega, Diagonal inverse_diagonal) {
  namespace hooks = longstride::hooks;
  hooks::with_chosen_algorithm(*handle, [&] {
    spgemm_jacobi<hooks::KokkosKernelsHandle<Parts...>, AOffsets, AColumns, AValues, BOffsets,
                  BColumns, BValues, COffsets, CColumns, CValues, Diagonal>(
        hooks::in_sparse<LongstrideMarker>(handle), m, k, n, a_offsets, a_columns, a_values,
        transposes_a, b_offsets, b_columns, b_values, transposes_b, c_offsets, c_columns, c_values,
        omega, inverse_diagonal);
  });
}

}  // namespace Experimental

/// Callers name C, so here the second parameter is no type.
template <class C, int = 0, class A, class... BParts>
C spgemm(const A& a, bool transposes_a, const CrsMatrix<BParts...>& b, bool transposes_b) {
  namespace hooks = longstride::hooks;
  using Exec = typename C::execution_space;
  using Product = CrsMatrix<typename C::non_const_value_type, typename C::non_const_ordinal_type,
                            typename C::device_type, void, typename C::non_const_size_type>;
  Product product;
  const auto serve = [&] {
    if constexpr (!C::values_type::traits::memory_traits::is_unmanaged &&
                  requires { longstride::spgemm<Product>(Exec(), a, b); }) {
      if (transposes_a || transposes_b) return hooks::Outcome::option;
      if (a.nnz() == 0 || b.nnz() == 0) return hooks::Outcome::empty;
      product = longstride::spgemm<Product>(Exec(), a, b);
      Exec().fence("longstride::hooks::spgemm");
      return hooks::Outcome::served;
    } else {
      return hooks::Outcome::types;
    }
  };
  if (hooks::offer(hooks::Call::spgemm, serve)) return C(product);
  return spgemm<C, A, CrsMatrix<BParts...>>(a, transposes_a, b, transposes_b);
}

}  // namespace KokkosSparse
