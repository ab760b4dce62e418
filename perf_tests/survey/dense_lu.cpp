#include <longstride/deep_copy.hpp>
#include <longstride/dense_lu.hpp>
#include "checks/residuals.hpp"
#include "generators/random.hpp"
#include "peers/dense_lu_peers.hpp"
#include "survey/cases.hpp"

namespace longstride::benchmarks {
namespace {

using peers::BatchedLu;
using peers::Blocks;
using Sides = Kokkos::View<double**, Kokkos::LayoutRight, Memory>;

enum class Layout : std::uint8_t { column_major, row_major, batch_first };

Blocks allocate_blocks(Index count, Index width, Layout layout) {
  const Index step = layout == Layout::batch_first ? count : 1;
  const bool by_rows = layout == Layout::row_major;
  return Blocks("survey::blocks",
                Kokkos::LayoutStride(count, step > 1 ? 1 : width * width, width,
                                     by_rows ? width : step, width, by_rows ? 1 : step * width));
}

KOKKOS_FUNCTION double right_side(Index matrix, Index row) {
  return generators::Random(matrix, 2 + row).signed_fraction();
}

Blocks generate(Index count, Index width, bool is_hilbert, bool is_graded) {
  const Blocks a = allocate_blocks(count, width, Layout::column_major);
  for_all(
      count * width * width, KOKKOS_LAMBDA(Index e) {
        const Index i = e % width;
        const Index j = e / width % width;
        const double draw = generators::Random(e).signed_fraction();
        a.data()[e] = is_hilbert  ? 1 / static_cast<double>(i + j + 1) + 1e-12 * draw
                      : is_graded ? draw * Kokkos::pow(1e3, static_cast<double>(i % 7 - j % 5))
                                  : draw;
      });
  return a;
}

Sides right_sides(const Blocks& a) {
  const Sides b("survey::sides", a.extent(0), a.extent(1));
  const Index width = a.extent_int(1);
  for_all(
      static_cast<Index>(b.size()),
      KOKKOS_LAMBDA(Index e) { b.data()[e] = right_side(e / width, e % width); });
  return b;
}

/// The largest |b - A x| / (|A| |x|) in the maximum norm.
double backward_error(const Blocks& a, const Sides& x) {
  return largest_of(
      a.extent_int(0), KOKKOS_LAMBDA(Index m) {
        double residual = 0;
        double of_a = 0;
        double of_x = 0;
        for (int i = 0; i < a.extent_int(1); ++i) {
          double sum = right_side(m, i);
          double row = 0;
          for (int j = 0; j < a.extent_int(1); ++j) {
            sum -= a(m, i, j) * x(m, j);
            row += Kokkos::abs(a(m, i, j));
          }
          if (Kokkos::isnan(sum)) return sum;
          residual = Kokkos::fmax(residual, Kokkos::abs(sum));
          of_a = Kokkos::fmax(of_a, row);
          of_x = Kokkos::fmax(of_x, Kokkos::abs(x(m, i)));
        }
        return residual / of_a / of_x;
      });
}

double error_of_factors(const Blocks& a, const BatchedLu& lu, int first_row) {
  const Sides x = right_sides(a);
  const int width = lu.width();
  for_all(
      lu.count(), KOKKOS_LAMBDA(Index m) {
        for (int i = 0; i < width; ++i)
          Kokkos::kokkos_swap(x(m, i), x(m, lu.swaps(m, i) - first_row));
        for (int i = 0; i < width; ++i) {
          for (int j = 0; j < i; ++j) x(m, i) -= lu.factors(m, i, j) * x(m, j);
        }
        for (int i = width - 1; i >= 0; --i) {
          for (int j = i + 1; j < width; ++j) x(m, i) -= lu.factors(m, i, j) * x(m, j);
          x(m, i) /= lu.factors(m, i, i);
        }
      });
  return backward_error(a, x);
}

/// Of `inverses` times `a` against the identity, as a share of the condition number.
double left_residual(const Blocks& a, const Blocks& inverses) {
  const int width = a.extent_int(1);
  const Sides products("survey::sides", a.extent(0), width);
  return largest_of(
      a.extent_int(0), KOKKOS_LAMBDA(Index m) {
        for (int j = 0; j < width; ++j) {
          const double element = right_side(m, j);
          for (int i = 0; i < width; ++i) products(m, i) += a(m, i, j) * element;
        }
        double residual = 0;
        double of_a = 0;
        double of_inverse = 0;
        for (int i = 0; i < width; ++i) {
          double sum = right_side(m, i);
          for (int j = 0; j < width; ++j) {
            sum -= inverses(m, i, j) * products(m, j);
            of_a = Kokkos::fmax(of_a, Kokkos::abs(a(m, i, j)));
            of_inverse = Kokkos::fmax(of_inverse, Kokkos::abs(inverses(m, i, j)));
          }
          if (Kokkos::isnan(sum)) return sum;
          residual = Kokkos::fmax(residual, Kokkos::abs(sum));
        }
        return residual / of_a / of_inverse;
      });
}

/// A computed inverse promises a small residual on one side, and its method decides on which.
double error_of_inverses(const Blocks& a, const Blocks& inverses) {
  return std::min(left_residual(a, inverses), left_residual(inverses, a));
}

Trial trial_of(const Blocks& a, const Call& run, const std::function<double()>& measure_error,
               const Call& reset = {}) {
  const auto error = std::make_shared<double>();
  return {{{"bytes", 16 * static_cast<double>(a.size())}},
          run,
          [=] { return (*error = measure_error()) < error_limit; },
          reset,
          [=] { return Counters{{"error", *error}}; }};
}

Trial our_trial(const Blocks& a, bool inverts) {
  if (inverts) {
    const Blocks inverses = allocate_blocks(a.extent_int(0), a.extent_int(1), Layout::column_major);
    return trial_of(
        a, [=] { invert(Exec(), a, inverses); }, [=] { return error_of_inverses(a, inverses); });
  }
  // From other matrices, so that the check sees the timed call's work.
  const auto lu = std::make_shared<DenseLu<Blocks>>(
      Exec(), generate(a.extent_int(0), a.extent_int(1), false, true));
  return trial_of(
      a, [=] { lu->update_values(Exec(), a); },
      [=] {
        const Sides x = right_sides(a);
        lu->solve(Exec(), x, x);
        return backward_error(a, x);
      });
}

struct Peer {
  std::string name;
  std::function<Call(const BatchedLu&)> prepare;
  Layout layout = Layout::column_major;
  int first_row = 1;
  bool inverts_in_place = false;
};

/// Peers overwrite their input, which is copied again outside the clock.
Trial peer_trial(const Blocks& a, bool inverts, const Peer& peer) {
  const auto blocks = [&] {
    return allocate_blocks(a.extent_int(0), a.extent_int(1), peer.layout);
  };
  BatchedLu batch{
      blocks(), decltype(BatchedLu::swaps)("survey::swaps", a.extent(0), a.extent(1)), {}};
  if (inverts) batch.inverses = peer.inverts_in_place ? batch.factors : blocks();
  return trial_of(
      a, peer.prepare(batch),
      [=, first_row = peer.first_row] {
        return inverts ? error_of_inverses(a, batch.inverses)
                       : error_of_factors(a, batch, first_row);
      },
      [=] { longstride::deep_copy(Exec(), batch.factors, a); });
}

std::vector<Peer> all_peers([[maybe_unused]] bool may_be_direct) {
  std::vector<Peer> all;
#ifdef KOKKOS_ENABLE_CUDA
  all.push_back({"cublas:getrf", [](const BatchedLu& lu) { return peers::cublas_lu(lu, false); }});
  if (may_be_direct)
    all.push_back(
        {"cublas:matinv", [](const BatchedLu& lu) { return peers::cublas_lu(lu, true); }});
#else
  all.push_back({"lapack", peers::lapack_lu, Layout::column_major, 1, true});
#endif
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
  all.push_back({"kokkos_kernels:column_major", peers::kokkos_kernels_lu, Layout::column_major, 0});
  all.push_back({on_host ? "kokkos_kernels:row_major" : "kokkos_kernels:batch_first",
                 peers::kokkos_kernels_lu, on_host ? Layout::row_major : Layout::batch_first, 0});
#endif
  return all;
}

}  // namespace

Entrants open_dense_lu(const std::string& input) {
  const std::vector<std::string> fields = split(input, ':');
  const std::vector<Index> shape = numbers_in(fields.at(1), 'x');
  const Blocks a =
      generate(shape.at(0), shape.at(1), fields[0] == "hilbert", fields[0] == "graded");
  Entrants entrants;
  for (const bool inverts : {false, true}) {
    const char* operation = inverts ? "inverses" : "factors";
    entrants.push_back({operation, "longstride", [=] { return our_trial(a, inverts); }});
    for (const Peer& peer : all_peers(inverts && shape[1] <= 32))
      entrants.push_back({operation, peer.name, [=] { return peer_trial(a, inverts, peer); }});
  }
  return entrants;
}

}  // namespace longstride::benchmarks
