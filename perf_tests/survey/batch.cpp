#include "common/sampled_product.hpp"
#include "peers/cublas_general.hpp"
#include "survey/dense_cases.hpp"

namespace longstride::benchmarks {
namespace {

/// Up to this width, memory and not arithmetic should set the time.
constexpr Index widest_small = 20;

template <class T>
using Batch = Kokkos::View<T***, Kokkos::LayoutStride, Memory, Kokkos::MemoryUnmanaged>;

/// A shared matrix has a stride of 0.
template <class T>
Batch<T> batch_at(std::byte* data, Index count, Index rows, Index columns, bool batch_first,
                  bool is_shared = false) {
  const Index step = batch_first && !is_shared ? count : 1;
  const Kokkos::LayoutStride layout(count,
                                    is_shared     ? 0
                                    : batch_first ? 1
                                                  : rows * columns,
                                    rows, batch_first ? step : columns, columns,
                                    batch_first ? step * rows : 1);
  return Batch<T>(reinterpret_cast<T*>(data), layout);
}

template <class T>
Entrants open_as(const std::vector<std::string>& fields) {
  const std::vector<Index> shape = numbers_in(fields.at(1), 'x');
  const Index count = shape.at(0);
  const Index m = shape.at(1);
  const Index n = shape.at(2);
  const Index k = shape.at(3);
  const bool batch_first = fields.at(2) == "left";
  const bool shares_a = fields.size() > 3;

  const auto values = [](Index size, int salt) {
    return random_values(detail::scalar_type_of<T>, size, salt);
  };
  const std::array cells{values((shares_a ? 1 : count) * m * k, 1), values(count * k * n, 2),
                         values(count * m * n, 3)};
  const auto a = batch_at<T>(cells[0].data(), count, m, k, batch_first, shares_a);
  const auto b = batch_at<T>(cells[1].data(), count, k, n, batch_first);
  const auto c = batch_at<T>(cells[2].data(), count, m, n, batch_first);

  const auto ours = [cells, a, b, c] { return longstride_trial(a, b, c); };
  Entrants entrants;
  const bool is_small = std::max({m, n, k}) <= widest_small;
  if (!batch_first) {
    const char* operation = is_small ? "small_strided_batch" : "batch";
    entrants.push_back({operation, "longstride", ours});
#ifdef KOKKOS_ENABLE_CUDA
    entrants.push_back({operation, "cublas", [cells, product = operands_of(a, b, c)] {
                          return sampled_trial(product, peers::cublas_general_gemm(product));
                        }});
#endif
  }
  if (batch_first || is_small) {
    entrants.push_back({"small_batch", "longstride", ours});
    const auto bytes = static_cast<Index>(cells[0].size() + cells[1].size() + cells[2].size());
    entrants.push_back({"small_batch", "contiguous", [bytes] { return ceiling_of(bytes); }});
  }
  return entrants;
}

}  // namespace

Entrants open_batch(const std::string& input) {
  const std::vector<std::string> fields = split(input, ':');
  return with_named_scalar(fields.at(0), [&]<class T>(T) { return open_as<T>(fields); });
}

}  // namespace longstride::benchmarks
