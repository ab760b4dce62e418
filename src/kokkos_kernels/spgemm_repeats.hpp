#pragma once

// cuSPARSE lists every multiplication of a product, and then repeats it with no check and no wait.
// Where it would have had a handle, a product that keeps coming back gets such a list: our map, or
// cuSPARSE's own if our check of the patterns would take longer than the map saves.

#include <longstride/spgemm.hpp>
#include "handle.hpp"

namespace longstride::hooks {

template <class Handle>
class RepeatedProduct {
  using Matrix = typename Arrays<Handle>::Matrix;

 public:
  /// Only a source that has a symbolic phase need have included that of Kokkos Kernels.
  static RepeatedProduct with_symbolic_phase() { return RepeatedProduct(&analyse_with_cusparse); }

  /// Null while the product is ours.
  [[nodiscard]] Handle* cusparse_handle() const { return cusparse_.get(); }

  /// Follows each product that we have served.
  template <class Exec, class Plan>
  void count(const Exec& exec, Plan& plan, const Matrix& a, const Matrix& b) {
    constexpr Index first_repeat = 3;  // PETSc makes each product twice.
    constexpr Index fewest_entries = Index{1} << 22;
    constexpr Index fewest_multiplications = Index{1} << 26;
    if (++products_ != first_repeat) return;
    if (plan.entry_count() < fewest_entries &&
        plan.multiplication_count() < fewest_multiplications) {
      cusparse_ = analyse_(a, b);
      return;
    }
    try {
      plan.map_products(exec, a, b);
    } catch (const MemoryError&) {
      return;  // The plan works without one.
    }
  }

 private:
  using Analyse = std::shared_ptr<Handle> (*)(const Matrix&, const Matrix&);

  explicit RepeatedProduct(Analyse analyse) : analyse_(analyse) {}

  static std::shared_ptr<Handle> analyse_with_cusparse(const Matrix& a, const Matrix& b) {
    using Offsets = typename Matrix::offsets_view;
    using Columns = typename Matrix::columns_view;
    const auto own = std::make_shared<Handle>();
    Handle* handle = own.get();
    handle->create_spgemm_handle();
    const auto rows = static_cast<int>(a.row_count());
    const Offsets unused("longstride::hooks::offsets", a.row_count() + 1);
    spgemm_symbolic<Handle, Offsets, Columns, Offsets, Columns, Offsets>(
        in_sparse(handle), rows, static_cast<int>(b.row_count()),
        static_cast<int>(b.column_count()), a.offsets(), a.columns(), false, b.offsets(),
        b.columns(), false, unused);
    return own;
  }

  Analyse analyse_;
  Index products_ = 0;
  std::shared_ptr<Handle> cusparse_;
};

}  // namespace longstride::hooks
