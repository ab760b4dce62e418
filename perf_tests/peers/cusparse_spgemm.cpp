#include "peers/cusparse.hpp"

namespace longstride::peers {

template <class Result>
Square<Result> cusparse_square(const Result& a, int algorithm,
                               const std::shared_ptr<void>& library) {
  using Integer = typename Result::offset_type;
  const cusparseSpGEMMAlg_t algorithms[] = {CUSPARSE_SPGEMM_ALG1, CUSPARSE_SPGEMM_ALG2,
                                            CUSPARSE_SPGEMM_ALG3};
  const Index size = a.row_count();
  const auto offsets = device_array<Integer>(size + 1);
  const auto factor = describe(a, static_cast<Index>(a.values().size()));
  const auto product = describe(Result(size, size, offsets, {}, {}), 0);
  const auto state = own(cusparseSpGEMM_createDescr, cusparseSpGEMM_destroyDescr);
  const double one = 1;
  const double zero = 0;
  const auto call = [&](auto* step, auto... rest) {
    check(step(static_cast<cusparseHandle_t>(library.get()), plain, plain, &one, factor.get(),
               factor.get(), &zero, product.get(), CUDA_R_64F, algorithms[algorithm - 1],
               state.get(), rest...));
  };

  std::size_t estimate_bytes = 0;
  call(cusparseSpGEMM_workEstimation, &estimate_bytes, nullptr);
  const auto estimate = device_array(estimate_bytes);
  call(cusparseSpGEMM_workEstimation, &estimate_bytes, estimate.data());

  std::size_t compute_bytes = 0;
  if (algorithm == 1) {
    call(cusparseSpGEMM_compute, &compute_bytes, nullptr);
  } else {
    constexpr float chunk_fraction = 0.2F;  // As in NVIDIA's sample.
    std::size_t sizing_bytes = 0;
    call(cusparseSpGEMM_estimateMemory, chunk_fraction, &sizing_bytes, nullptr, nullptr);
    const auto sizing = device_array(sizing_bytes);
    call(cusparseSpGEMM_estimateMemory, chunk_fraction, &sizing_bytes, sizing.data(),
         &compute_bytes);
  }
  const auto compute = device_array(compute_bytes);
  call(cusparseSpGEMM_compute, &compute_bytes, compute.data());

  Index extent = 0;
  Index entries = 0;
  check(cusparseSpMatGetSize(product.get(), &extent, &extent, &entries));
  const Result c(size, size, offsets, device_array<Integer>(entries),
                 device_array<double>(entries));
  check(
      cusparseCsrSetPointers(product.get(), offsets.data(), c.columns().data(), c.values().data()));
  call(cusparseSpGEMM_copy);
  return {
      c,
      {},
      std::make_shared<decltype(std::tuple(estimate, compute, state))>(estimate, compute, state)};
}

template Square<Matrix> cusparse_square(const Matrix&, int, const std::shared_ptr<void>&);
template Square<WidestMatrix> cusparse_square(const WidestMatrix&, int,
                                              const std::shared_ptr<void>&);

}  // namespace longstride::peers
