#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosBlas3_gemm.hpp>

#include "hooks/outcomes.hpp"
#include "support/sparse.hpp"

// With small integers, the hooks give exactly what Kokkos Kernels does.
namespace longstride::tests {
namespace {

template <class T>
using Dense = Kokkos::View<T, Kokkos::LayoutLeft, Exec::device_type>;

template <class T>
Dense<T**> drawn(Index rows, Index columns, Index seed) {
  Random random(seed);
  const Dense<T**> matrix("matrix", rows, columns);
  const auto mirror = Kokkos::create_mirror_view(matrix);
  for (T& value : std::span(mirror.data(), mirror.size())) {
    value = static_cast<int>(random.below(7) - 3);
    if constexpr (std::is_same_v<T, Complex>) value.imag() = static_cast<double>(random.below(5));
  }
  Kokkos::deep_copy(matrix, mirror);
  return matrix;
}

template <class T>
Dense<T*> drawn(Index rows, Index seed) {
  return Kokkos::subview(drawn<T>(rows, 1, seed), Kokkos::ALL, 0);
}

template <class View>
auto contents(const View& view) {
  const auto mirror = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return std::vector(mirror.data(), mirror.data() + mirror.size());
}

TEST(HooksDense, GemmInEveryMode) {
  for (const char* a_mode : {"N", "t", "C"}) {
    for (const char* b_mode : {"n", "T", "c"}) {
      expect_same(Call::gemm, Outcome::served, [&] {
        const auto c = drawn<Complex>(9, 9, 3);
        KokkosBlas::gemm(a_mode, b_mode, Complex(2, 1), drawn<Complex>(9, 9, 1),
                         drawn<Complex>(9, 9, 2), Complex(0, -1), c);
        return contents(c);
      });
    }
  }
}

TEST(HooksDense, GemmLeavesFewShortDotsToADevice) {
  expect_same(Call::gemm, hooks::is_device<Exec> ? Outcome::slower : Outcome::served, [] {
    const auto c = drawn<Complex>(4, 5, 3);
    KokkosBlas::gemm("T", "N", Complex(2), drawn<Complex>(99, 4, 1), drawn<Complex>(99, 5, 2),
                     Complex(1), c);
    return contents(c);
  });
}

TEST(HooksDense, GemvInEveryMode) {
  for (const char* mode : {"N", "T", "C"}) {
    expect_same(Call::gemv, Outcome::served, [&] {
      const auto y = drawn<Complex>(*mode == 'N' ? 7 : 5, 3);
      KokkosBlas::gemv(mode, Complex(2, 1), drawn<Complex>(7, 5, 1),
                       drawn<Complex>(*mode == 'N' ? 5 : 7, 2), Complex(3), y);
      return contents(y);
    });
  }
}

TEST(HooksDense, SumsOfVectorsAndOfColumns) {
  expect_same(Call::dot, Outcome::served,
              [] { return KokkosBlas::dot(drawn<Complex>(999, 1), drawn<Complex>(999, 2)); });
  expect_outcome(Call::nrm2, Outcome::served,
                 [] { EXPECT_EQ(KokkosBlas::nrm2(to_device<double>({3, 4, 12})), 13); });
  const Dense<double*> results("results", 3);
  expect_same(Call::dot, Outcome::served, [&] {
    KokkosBlas::dot(results, drawn<double>(50, 3, 1), drawn<double>(50, 3, 2));
    return contents(results);
  });
  expect_same(Call::nrm2, Outcome::served, [&] {
    KokkosBlas::nrm2(results, drawn<double>(1, 3, 4));
    return contents(results);
  });
  expect_same(Call::dot, Outcome::served, [] {
    const Kokkos::View<double*, Kokkos::LayoutLeft, Kokkos::HostSpace> on_the_host("result", 1);
    KokkosBlas::dot(on_the_host, drawn<double>(50, 1, 1), drawn<double>(50, 1, 2));
    Kokkos::fence();
    return on_the_host(0);
  });
}

TEST(HooksDense, AxpbyWithNumbersAndWithViews) {
  expect_same(Call::axpby, on_host ? Outcome::served : Outcome::slower, [] {
    const auto y = drawn<double>(99, 2);
    KokkosBlas::axpy(-2.0, drawn<double>(99, 1), y);
    return contents(y);
  });
  expect_same(Call::axpby, Outcome::served, [] {
    const auto y = drawn<double>(99, 3, 2);
    KokkosBlas::axpby(drawn<double>(3, 3), drawn<double>(99, 3, 1), drawn<double>(3, 4), y);
    return contents(y);
  });
}

TEST(HooksDense, LeaveWhatWeWouldRefuse) {
  expect_same(Call::dot, Outcome::types,
              [] { return KokkosBlas::dot(drawn<int>(9, 1), drawn<int>(9, 2)); });
  expect_same(Call::dot, Outcome::extents, [] {
    const Dense<double*> results("results", 3);
    KokkosBlas::dot(results, drawn<double>(50, 3, 1), drawn<double>(50, 1, 2));
    return contents(results);
  });
  expect_outcome(Call::dot, Outcome::extents, [] {
    EXPECT_THAT([] { KokkosBlas::dot(drawn<double>(3, 1), drawn<double>(4, 1)); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("KokkosBlas::dot")));
  });
  expect_same(Call::axpby, on_host ? Outcome::overlap : Outcome::slower, [] {
    const auto all = drawn<double>(9, 1);
    KokkosBlas::axpby(0.0, Kokkos::subview(all, std::pair(0, 8)), 2.0,
                      Kokkos::subview(all, std::pair(1, 9)));
    return contents(all);
  });
  EXPECT_THAT(
      hooks::report(),
      testing::ContainsRegex(
          "dot: [0-9]+ served, [0-9]+ declined .turned off: [0-9]+, other types: 1, extents: 2."));
}

}  // namespace
}  // namespace longstride::tests
