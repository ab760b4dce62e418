#include <array>
#include <map>
#include <vector>

#include "peers/cusparse.hpp"

namespace longstride::peers {
namespace {

/// A caching allocator, as frameworks have. One stream uses it, so a block that comes back may be
/// lent again at once.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
 public:
  std::shared_ptr<void> lend(std::size_t bytes) {
    auto kept = idle_.extract(bytes);
    const std::shared_ptr<void> block = kept ? kept.mapped() : new_block(bytes);
    return {block.get(), [pool = shared_from_this(), block, bytes](void*) {
              pool->idle_.emplace(bytes, block);
            }};
  }

 private:
  std::shared_ptr<void> new_block(std::size_t bytes) {
    try {
      return device_block(bytes);
    } catch (const std::exception&) {
      idle_.clear();
      return device_block(bytes);
    }
  }

  std::multimap<std::size_t, std::shared_ptr<void>> idle_;
};

template <class Result>
Product<Result> multiply(cusparseHandle_t handle, const Result& a, const Result& b,
                         cusparseSpGEMMAlg_t algorithm, MemoryPool& pool) {
  using Integer = typename Result::offset_type;
  using Value = typename Result::value_type;
  std::vector<std::shared_ptr<void>> held;
  const auto take = [&](std::size_t bytes) { return held.emplace_back(pool.lend(bytes)).get(); };
  const auto integers = [&](Index count) {
    return
        typename Result::offsets_view(static_cast<Integer*>(take(count * sizeof(Integer))), count);
  };

  const auto offsets = integers(a.row_count() + 1);
  const auto left = describe(a);
  const auto right = describe(b);
  const auto product = describe(Result(a.row_count(), b.column_count(), offsets, {}, {}));
  const auto state = own(cusparseSpGEMM_createDescr, cusparseSpGEMM_destroyDescr);
  const Value one = 1;
  const Value zero = 0;
  const auto call = [&](auto* step, auto... rest) {
    check(step(handle, plain, plain, &one, left.get(), right.get(), &zero, product.get(),
               value_type_of<Result>, algorithm, state.get(), rest...));
  };

  std::size_t estimate_bytes = 0;
  call(cusparseSpGEMM_workEstimation, &estimate_bytes, nullptr);
  call(cusparseSpGEMM_workEstimation, &estimate_bytes, take(estimate_bytes));

  std::size_t compute_bytes = 0;
  if (algorithm == CUSPARSE_SPGEMM_ALG1) {
    call(cusparseSpGEMM_compute, &compute_bytes, nullptr);
  } else {
    constexpr float chunk_fraction = 0.2F;  // As in NVIDIA's sample.
    std::size_t sizing_bytes = 0;
    call(cusparseSpGEMM_estimateMemory, chunk_fraction, &sizing_bytes, nullptr, nullptr);
    call(cusparseSpGEMM_estimateMemory, chunk_fraction, &sizing_bytes,
         pool.lend(sizing_bytes).get(), &compute_bytes);
  }
  call(cusparseSpGEMM_compute, &compute_bytes, take(compute_bytes));

  Index extent = 0;
  Index entries = 0;
  check(cusparseSpMatGetSize(product.get(), &extent, &extent, &entries));
  const Result c(
      a.row_count(), b.column_count(), offsets, integers(entries),
      typename Result::values_view(static_cast<Value*>(take(entries * sizeof(Value))), entries));
  check(
      cusparseCsrSetPointers(product.get(), offsets.data(), c.columns().data(), c.values().data()));
  call(cusparseSpGEMM_copy);
  return {[c, held, state] { return c; }};
}

/// The calls that Kokkos Kernels makes too. They keep a list of the multiplications.
template <class Result>
Product<Result> multiply_for_reuse(const std::shared_ptr<cusparseContext>& handle, const Result& a,
                                   const Result& b, cusparseSpGEMMAlg_t algorithm) {
  const auto uninitialized = Kokkos::view_alloc(Kokkos::WithoutInitializing, "peers::cusparse");
  const typename Result::offsets_view offsets(uninitialized, a.row_count() + 1);
  const auto left = describe(a);
  const auto right = describe(b);
  const auto product = describe(Result(a.row_count(), b.column_count(), offsets, {}, {}));
  const auto state = own(cusparseSpGEMM_createDescr, cusparseSpGEMM_destroyDescr);
  const auto call = [&](auto* step, auto... rest) {
    check(step(handle.get(), plain, plain, left.get(), right.get(), product.get(), algorithm,
               state.get(), rest...));
  };
  std::array<std::size_t, 5> bytes{};
  std::array<std::shared_ptr<void>, 5> buffers;
  const auto take = [&](int i) { return (buffers.at(i) = device_block(bytes.at(i))).get(); };

  call(cusparseSpGEMMreuse_workEstimation, &bytes[0], nullptr);
  call(cusparseSpGEMMreuse_workEstimation, &bytes[0], take(0));
  call(cusparseSpGEMMreuse_nnz, &bytes[1], nullptr, &bytes[2], nullptr, &bytes[3], nullptr);
  call(cusparseSpGEMMreuse_nnz, &bytes[1], take(1), &bytes[2], take(2), &bytes[3], take(3));
  buffers[0] = buffers[1] = nullptr;

  Index extent = 0;
  Index entries = 0;
  check(cusparseSpMatGetSize(product.get(), &extent, &extent, &entries));
  const Result c(a.row_count(), b.column_count(), offsets,
                 typename Result::columns_view(uninitialized, entries),
                 typename Result::values_view("peers::cusparse", entries));
  check(
      cusparseCsrSetPointers(product.get(), offsets.data(), c.columns().data(), c.values().data()));
  call(cusparseSpGEMMreuse_copy, &bytes[4], nullptr);
  call(cusparseSpGEMMreuse_copy, &bytes[4], take(4));
  const Call numeric = [handle, left, right, product, algorithm, state, buffers] {
    const typename Result::value_type one = 1;
    const typename Result::value_type zero = 0;
    check(cusparseSpGEMMreuse_compute(handle.get(), plain, plain, &one, left.get(), right.get(),
                                      &zero, product.get(), value_type_of<Result>, algorithm,
                                      state.get()));
  };
  numeric();
  return {[c] { return c; }, numeric};
}

}  // namespace

template <class Result>
Multiply<Result> cusparse_spgemm_reuse(const Result& a, const Result& b, bool is_deterministic) {
  const auto algorithm = is_deterministic ? CUSPARSE_SPGEMM_CSR_ALG_DETERMINITIC
                                          : CUSPARSE_SPGEMM_CSR_ALG_NONDETERMINITIC;
  return [=, handle = open_cusparse()] { return multiply_for_reuse(handle, a, b, algorithm); };
}

template <class Result>
Multiply<Result> cusparse_spgemm(const Result& a, const Result& b, int algorithm, bool keeps_pool) {
  const cusparseSpGEMMAlg_t algorithms[] = {CUSPARSE_SPGEMM_ALG1, CUSPARSE_SPGEMM_ALG2,
                                            CUSPARSE_SPGEMM_ALG3};
  return [a, b, keeps_pool, chosen = algorithms[algorithm - 1], handle = open_cusparse(),
          kept = std::make_shared<MemoryPool>()] {
    const auto pool = keeps_pool ? kept : std::make_shared<MemoryPool>();
    return multiply(handle.get(), a, b, chosen, *pool);
  };
}

#define LONGSTRIDE_INSTANTIATE(Result) \
  template Multiply<Result> cusparse_spgemm(const Result&, const Result&, int, bool);
LONGSTRIDE_INSTANTIATE(Narrow<double>)
LONGSTRIDE_INSTANTIATE(Narrow<Complex>)
LONGSTRIDE_INSTANTIATE(Widest<double>)
LONGSTRIDE_INSTANTIATE(Widest<Complex>)
template Multiply<Narrow<double>> cusparse_spgemm_reuse(const Narrow<double>&,
                                                        const Narrow<double>&, bool);
template Multiply<Narrow<Complex>> cusparse_spgemm_reuse(const Narrow<Complex>&,
                                                         const Narrow<Complex>&, bool);

}  // namespace longstride::peers
