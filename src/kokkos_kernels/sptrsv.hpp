#pragma once

#include <KokkosSparse_sptrsv_handle.hpp>

#include <longstride/triangular_solver.hpp>
#include "handle.hpp"

namespace longstride::hooks {

/// Those between neighbouring entries, less those between rows, so that a long row is no burden.
template <class Matrix>
struct CountDescents {
  Matrix matrix;

  KOKKOS_FUNCTION void operator()(Index i, Index& descents) const {
    const auto first = static_cast<Index>(matrix.offsets()(0));
    const auto end = static_cast<Index>(matrix.offsets()(matrix.row_count()));
    const auto descent_at = [&](Index entry) {
      return entry > first && entry < end && matrix.columns()(entry) <= matrix.columns()(entry - 1)
                 ? 1
                 : 0;
    };
    descents += descent_at(i);
    // No row is empty, since each has its diagonal.
    if (i < matrix.row_count()) descents -= descent_at(matrix.offsets()(i));
  }
};

template <class Matrix, class Exec>
struct SptrsvState {
  TriangularSolver<Matrix, Exec> solver;
  /// Where the analysed pattern lies. Null if it is unsorted: sorting it in place would be no
  /// change to Kokkos Kernels.
  const void* offsets = nullptr;
  const void* columns = nullptr;
};

template <class Handle>
class Sptrsv {
  using Exec = typename Handle::HandleExecSpace;
  using Matrix = typename Arrays<Handle>::Matrix;
  using State = SptrsvState<Matrix, Exec>;
  using Algorithm = KokkosSparse::Experimental::SPTRSVAlgorithm;

 public:
  Sptrsv(const Exec& exec, Handle& handle) : exec_(exec), handle_(handle.get_sptrsv_handle()) {}

  template <class Offsets, class Columns>
  Outcome analyse(const Offsets& offsets, const Columns& columns) const {
    if (handle_->is_block_enabled() || handle_->get_algorithm() > Algorithm::SPTRSV_CUSPARSE)
      return Outcome::option;
    const Index rows = static_cast<Index>(offsets.size()) - 1;
    if (rows <= 0) return Outcome::empty;
    const Matrix matrix = Arrays<Handle>::matrix(rows, rows, offsets, columns);
    const bool is_lower = handle_->is_lower_tri();

    auto state = state_of<State>(handle_->get_level_list());
    if (!state || !has_pattern(*state, matrix)) {
      state = std::make_shared<State>();
      const TriangularOptions options{.triangle = is_lower ? Triangle::lower : Triangle::upper,
                                      .values = Values::shared};
      state->solver = TriangularSolver<Matrix, Exec>(exec_, matrix, options);
      if (handle_->get_algorithm() == Algorithm::SPTRSV_CUSPARSE) {
        std::destroy_at(handle_);
        std::construct_at(handle_, Algorithm::SEQLVLSCHD_TP1, rows, is_lower);
      }
      // Kokkos Kernels' solve makes the analysis that it finds incomplete, in these arrays.
      handle_->new_init_handle(rows);
      handle_->set_symbolic_incomplete();
      handle_->set_num_levels(state->solver.level_count());
      keep(handle_->get_level_list(), state);
    }
    Index descents = 0;
    reduce_indices("longstride::hooks::descents", exec_, static_cast<Index>(columns.size()),
                   CountDescents<Matrix>{matrix}, descents);
    state->offsets = descents == 0 ? offsets.data() : nullptr;
    state->columns = columns.data();
    return Outcome::served;
  }

  template <class B, class X>
  Outcome solve(const Matrix& matrix, const B& b, const X& x) const {
    const auto state = state_of<State>(handle_->get_level_list());
    if (!state || handle_->is_block_enabled()) return Outcome::no_analysis;
    if (state->offsets == matrix.offsets().data() && state->columns == matrix.columns().data()) {
      state->solver.update_values(exec_, unchecked(matrix));
    } else {
      state->solver.update_values(exec_, matrix);
    }
    state->solver.solve(exec_, b, x);
    return Outcome::served;
  }

 private:
  /// PETSc repeats the analysis after each factorization.
  bool has_pattern(State& state, const Matrix& matrix) const {
    try {
      state.solver.update_values(exec_, matrix);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  const Exec& exec_;
  typename Handle::SPTRSVHandleType* handle_;
};

template <class Exec, class Handle, class Offsets, class Columns>
bool offer_sptrsv_analysis(const Exec& exec, Handle& handle, const Offsets& offsets,
                           const Columns& columns) {
  return offer(Call::sptrsv_symbolic, [&] {
    if constexpr (std::is_same_v<Exec, typename Handle::HandleExecSpace> &&
                  Arrays<Handle>::template can_serve<Offsets, Columns>) {
      return Sptrsv<Handle>(exec, handle).analyse(offsets, columns);
    } else {
      return Outcome::types;
    }
  });
}

}  // namespace longstride::hooks

namespace LONGSTRIDE_HANDLE_CALLS {

template <int = 0, class Exec, class... Parts, class Offsets, class Columns>
void sptrsv_symbolic(const Exec& exec, longstride::hooks::KokkosKernelsHandle<Parts...>* handle,
                     Offsets offsets, Columns columns) {
  namespace hooks = longstride::hooks;
  if (hooks::offer_sptrsv_analysis(exec, *handle, offsets, columns)) return;
  sptrsv_symbolic<Exec, hooks::KokkosKernelsHandle<Parts...>, Offsets, Columns>(
      hooks::in_sparse(exec), handle, offsets, columns);
}

/// The original passes all but cuSPARSE's algorithm to the call without values.
template <int = 0, class Exec, class... Parts, class Offsets, class Columns, class Values>
void sptrsv_symbolic(Exec& exec, longstride::hooks::KokkosKernelsHandle<Parts...>* handle,
                     Offsets offsets, Columns columns, Values values) {
  namespace hooks = longstride::hooks;
  const bool is_for_vendor = handle->get_sptrsv_handle()->get_algorithm() ==
                             KokkosSparse::Experimental::SPTRSVAlgorithm::SPTRSV_CUSPARSE;
  if (is_for_vendor && hooks::offer_sptrsv_analysis(exec, *handle, offsets, columns)) return;
  sptrsv_symbolic<Exec, hooks::KokkosKernelsHandle<Parts...>, Offsets, Columns, Values>(
      hooks::in_sparse(exec), handle, offsets, columns, values);
}

template <int = 0, class Exec, class... Parts, class Offsets, class Columns, class Values, class B,
          class X>
void sptrsv_solve(Exec& exec, longstride::hooks::KokkosKernelsHandle<Parts...>* handle,
                  Offsets offsets, Columns columns, Values values, B b, X x) {
  namespace hooks = longstride::hooks;
  using Handle = hooks::KokkosKernelsHandle<Parts...>;
  using Arrays = hooks::Arrays<Handle>;
  const auto serve = [&] {
    if constexpr (std::is_same_v<std::remove_const_t<Exec>, typename Handle::HandleExecSpace> &&
                  Arrays::template can_serve<Offsets, Columns, Values> &&
                  Arrays::template are_values<Values, B, X>) {
      const auto rows = static_cast<longstride::Index>(offsets.size()) - 1;
      return hooks::Sptrsv<Handle>(exec, *handle)
          .solve(Arrays::matrix(rows, rows, offsets, columns, values), b, x);
    } else {
      return hooks::Outcome::types;
    }
  };
  if (hooks::offer(hooks::Call::sptrsv_solve, serve)) return;
  sptrsv_solve<Exec, Handle, Offsets, Columns, Values, B, X>(hooks::in_sparse(exec), handle,
                                                             offsets, columns, values, b, x);
}

}  // namespace LONGSTRIDE_HANDLE_CALLS
