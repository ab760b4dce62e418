#include <cstdlib>
#include <mutex>
#include <optional>

#include "peers/peers.hpp"

extern "C" {
#include <GraphBLAS.h>
}

namespace longstride::peers {
namespace {

using Owned = std::shared_ptr<std::remove_pointer_t<GrB_Matrix>>;

void check(GrB_Info status) {
  if (status != GrB_SUCCESS) throw std::runtime_error("GraphBLAS error " + std::to_string(status));
}

Owned own(GrB_Matrix matrix) {
  return {matrix, [](GrB_Matrix owned) { GrB_Matrix_free(&owned); }};
}

template <class Value>
Owned imported(const Widest<Value>& m) {
  const auto* offsets = reinterpret_cast<const GrB_Index*>(m.offsets().data());
  const auto* columns = reinterpret_cast<const GrB_Index*>(m.columns().data());
  GrB_Matrix matrix = nullptr;
  const auto call = [&](auto* routine, GrB_Type type, const auto* values) {
    check(routine(&matrix, type, m.row_count(), m.column_count(), offsets, columns, values,
                  m.offsets().size(), m.columns().size(), m.values().size(), GrB_CSR_FORMAT));
  };
  if constexpr (std::is_same_v<Value, double>) {
    call(GrB_Matrix_import_FP64, GrB_FP64, m.values().data());
  } else {
    call(GxB_Matrix_import_FC64, GxB_FC64, reinterpret_cast<const GxB_FC64_t*>(m.values().data()));
  }
  Owned owned = own(matrix);
  check(GrB_Matrix_wait(matrix, GrB_MATERIALIZE));
  return owned;
}

/// The arrays of a product, taken out of whatever format GraphBLAS chose for it.
template <class Value>
class Unpacked {
 public:
  Unpacked(GrB_Matrix product, Index row_count, Index column_count) {
    GrB_Index bytes[3] = {};
    check(GxB_Matrix_unpack_CSR(product, &offsets_, &columns_, &values_, &bytes[0], &bytes[1],
                                &bytes[2], nullptr, nullptr, nullptr));
    using Integers = typename Widest<Value>::offsets_view;
    const GrB_Index entries = offsets_[row_count];
    matrix = {row_count, column_count, Integers(reinterpret_cast<Index*>(offsets_), row_count + 1),
              Integers(reinterpret_cast<Index*>(columns_), entries),
              typename Widest<Value>::values_view(static_cast<Value*>(values_), entries)};
  }
  Unpacked(const Unpacked&) = delete;
  Unpacked& operator=(const Unpacked&) = delete;
  ~Unpacked() {
    std::free(offsets_);
    std::free(columns_);
    std::free(values_);
  }

  Widest<Value> matrix;

 private:
  GrB_Index* offsets_ = nullptr;
  GrB_Index* columns_ = nullptr;
  void* values_ = nullptr;
};

auto sorting_descriptor(const std::string& method) {
  GrB_Descriptor descriptor = nullptr;
  check(GrB_Descriptor_new(&descriptor));
  const std::shared_ptr<std::remove_pointer_t<GrB_Descriptor>> owned(
      descriptor, [](GrB_Descriptor freed) { GrB_Descriptor_free(&freed); });
  check(GxB_Desc_set(descriptor, GxB_SORT, 1));
  if (method != "default") {
    check(GxB_Desc_set(descriptor, GxB_AxB_METHOD,
                       method == "hash" ? GxB_AxB_HASH : GxB_AxB_GUSTAVSON));
  }
  return owned;
}

}  // namespace

template <class Value>
Multiply<Widest<Value>> graphblas_spgemm(const Widest<Value>& a, const Widest<Value>& b,
                                         const std::string& method) {
  static std::once_flag started;
  std::call_once(started, [] {
    check(GrB_init(GrB_NONBLOCKING));
    check(GxB_Global_Option_set(GxB_GLOBAL_NTHREADS,
                                Kokkos::DefaultHostExecutionSpace().concurrency()));
  });
  const Owned left = imported(a);
  const Owned right = a.values().data() == b.values().data() ? left : imported(b);
  return [left, right, rows = a.row_count(), columns = b.column_count(),
          descriptor = sorting_descriptor(method)] {
    constexpr bool is_real = std::is_same_v<Value, double>;
    GrB_Matrix c = nullptr;
    check(GrB_Matrix_new(&c, is_real ? GrB_FP64 : GxB_FC64, rows, columns));
    const Owned product = own(c);
    check(GrB_mxm(c, nullptr, nullptr, is_real ? GrB_PLUS_TIMES_SEMIRING_FP64 : GxB_PLUS_TIMES_FC64,
                  left.get(), right.get(), descriptor.get()));
    check(GrB_Matrix_wait(c, GrB_MATERIALIZE));
    const auto unpacked = std::make_shared<std::optional<Unpacked<Value>>>();
    return Product<Widest<Value>>{[=] {
      return (*unpacked ? **unpacked : unpacked->emplace(product.get(), rows, columns)).matrix;
    }};
  };
}

template Multiply<Widest<double>> graphblas_spgemm(const Widest<double>&, const Widest<double>&,
                                                   const std::string&);
template Multiply<Widest<Complex>> graphblas_spgemm(const Widest<Complex>&, const Widest<Complex>&,
                                                    const std::string&);

std::string graphblas_version() {
  return std::to_string(GxB_IMPLEMENTATION_MAJOR) + "." + std::to_string(GxB_IMPLEMENTATION_MINOR) +
         "." + std::to_string(GxB_IMPLEMENTATION_SUB);
}

}  // namespace longstride::peers
