#include "common/memory.hpp"

#include <cstring>

namespace longstride::benchmarks {

Call in_batches(const Call& call) {
  return [call] {
    for (int i = 0; i < calls_per_batch; ++i) call();
  };
}

Counters moving(Index bytes) { return {{"bytes", static_cast<double>(bytes)}}; }

static void on_each_host_thread(Index bytes, const std::function<void(Index, Index)>& body) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  const Index threads = Host().concurrency();
  Kokkos::parallel_for("benchmarks::shares", Kokkos::RangePolicy<Host>(0, threads), [&](Index t) {
    body(bytes * t / threads, bytes * (t + 1) / threads - bytes * t / threads);
  });
}

static Index count_bytes_other_than(const char* data, Index bytes, char value) {
  return count_if(bytes, KOKKOS_LAMBDA(Index i) { return data[i] != value; });
}

Trial memset_ceiling(void* data, Index bytes) {
  constexpr char value = 85;
  auto* start = static_cast<char*>(data);
  const auto run = [=] {
#ifdef KOKKOS_ENABLE_CUDA
    cudaMemsetAsync(start, value, bytes, Exec().cuda_stream());
#else
    on_each_host_thread(
        bytes, [=](Index first, Index count) { std::memset(start + first, value, count); });
#endif
  };
  return {moving(bytes), run, [=] { return count_bytes_other_than(start, bytes, value) == 0; }};
}

static Index count_different_bytes(const char* a, const char* b, Index bytes) {
  return count_if(bytes, KOKKOS_LAMBDA(Index i) { return a[i] != b[i]; });
}

Trial copy_ceiling(void* to, const void* from, Index bytes) {
  const Vector<char> output(static_cast<char*>(to), bytes);
  const Vector<const char> input(static_cast<const char*>(from), bytes);
  return {moving(2 * bytes), [=] { Kokkos::deep_copy(Exec(), output, input); },
          [=] { return count_different_bytes(output.data(), input.data(), bytes) == 0; }};
}

Trial memcpy_ceiling(void* to, const void* from, Index bytes) {
  Trial trial = copy_ceiling(to, from, bytes);
  trial.run = [=] {
    on_each_host_thread(bytes, [=](Index first, Index count) {
      std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first, count);
    });
  };
  return trial;
}

void poison(void* data, Index bytes) {
  auto* start = static_cast<char*>(data);
  for_all(bytes, KOKKOS_LAMBDA(Index i) { start[i] = -1; });
}

}  // namespace longstride::benchmarks
