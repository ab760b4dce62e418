#include "common/ilu_trials.hpp"

#include <longstride/incomplete_lu.hpp>
#include "checks/residuals.hpp"
#include "common/matrices.hpp"
#include "common/memory.hpp"
#include "generators/generators.hpp"
#include "generators/random.hpp"
#include "peers/ilu_peers.hpp"

namespace longstride::benchmarks {
namespace {

using peers::Factor;
using peers::Preconditioner;

/// Factors `m` in place, and then solves in place.
void precondition_serially(detail::HostCsr& m, std::vector<double>& x) {
  std::vector<Index> pivots(x.size());
  std::vector<Index> places(x.size(), -1);
  for (Index row = 0; row < m.row_count; ++row) {
    for (Index i = m.offsets[row]; i < m.offsets[row + 1]; ++i) places[m.columns[i]] = i;
    pivots[row] = places[row];
    for (Index i = m.offsets[row]; i < pivots[row]; ++i) {
      const Index earlier = m.columns[i];
      const double multiple = m.values[i] /= m.values[pivots[earlier]];
      x[row] -= multiple * x[earlier];
      for (Index j = pivots[earlier] + 1; j < m.offsets[earlier + 1]; ++j) {
        const Index place = places[m.columns[j]];
        if (place >= m.offsets[row]) m.values[place] -= multiple * m.values[j];
      }
    }
  }
  for (Index row = m.row_count - 1; row >= 0; --row) {
    for (Index i = pivots[row] + 1; i < m.offsets[row + 1]; ++i)
      x[row] -= m.values[i] * x[m.columns[i]];
    x[row] /= m.values[pivots[row]];
  }
}

Vector<double> copied_to_device(const std::vector<double>& values) {
  const auto copy = make_vector<double>(std::ssize(values));
  Kokkos::deep_copy(copy,
                    Kokkos::View<const double*, Kokkos::HostSpace>(values.data(), values.size()));
  return copy;
}

void scale(const Vector<double>& vector, double factor) {
  for_all(static_cast<Index>(vector.size()), KOKKOS_LAMBDA(Index i) { vector(i) *= factor; });
}

bool agree(const Vector<double>& found, const Vector<double>& expected) {
  const auto size = static_cast<Index>(found.size());
  return largest_of(
             size, KOKKOS_LAMBDA(Index i) { return Kokkos::abs(found(i) - expected(i)); }) <=
         error_limit *
             largest_of(size, KOKKOS_LAMBDA(Index i) { return Kokkos::abs(expected(i)); });
}

/// `host` with zeros where our factors have fill. Kokkos Kernels finds its own, and must agree.
detail::HostCsr with_fill(const detail::HostCsr& host, const peers::Matrix& matrix, int level) {
  detail::HostCsr filled = detail::matrix_io::to_host(
      "benchmarks", Exec(), IncompleteLu(Exec(), matrix, {level}).factors());
  for (Index row = 0, from = 0; row < host.row_count; ++row) {
    for (Index i = filled.offsets[row]; i < filled.offsets[row + 1]; ++i) {
      const bool is_given = from < host.offsets[row + 1] && host.columns[from] == filled.columns[i];
      filled.values[i] = is_given ? host.values[from++] : 0;
    }
  }
  return filled;
}

Factor longstride_ilu(const IluSystem& system, bool checks) {
  return [matrix = system.matrix, options = IluOptions{system.fill.level}, checks] {
    const auto ilu = std::make_shared<IncompleteLu<peers::Matrix>>(Exec(), matrix, options);
    return Preconditioner{[ilu, size = matrix.row_count()](const double* b, double* x) {
                            ilu->solve(Exec(), Vector<const double>(b, size),
                                       Vector<double>(x, size));
                          },
                          [=] {
                            if (checks) return ilu->update_values(Exec(), matrix);
                            ilu->update_values(Exec(), unchecked(matrix));
                          }};
  };
}

Trial make_trial(const IluSystem& system, Phase phase, const Factor& factor) {
  poison(system.x.data(), system.matrix.row_count() * 8);
  const Counters work{{"entries", static_cast<double>(system.matrix.entry_count())}};
  const auto made = std::make_shared<Preconditioner>();
  const auto apply = [=] { made->apply(system.b.data(), system.x.data()); };
  const auto is_right = [=] {
    apply();
    return agree(system.x, system.expected);
  };
  if (phase == Phase::analysis)
    return {work, [=] { *made = factor(); }, is_right, [=] { *made = {}; }};
  *made = factor();
  if (phase == Phase::solve) return {work, apply, is_right};
  scale(system.matrix.values(), 2);
  scale(system.expected, 0.5);
  return {work, made->update_values, is_right};
}

}  // namespace

IluSystem::IluSystem(const std::string& source, int fill_level) {
  detail::HostCsr host =
      detail::matrix_io::with_host_threads(Exec(), [&](const detail::HostExecutor& threads) {
        return generators::with_dominant_diagonal(threads, load_square(source));
      });
  matrix = on_device<peers::Matrix>(host);
  if (fill_level > 0) host = with_fill(host, matrix, fill_level);
  fill = {fill_level, host.entry_count()};
  std::vector<double> vector(static_cast<std::size_t>(host.row_count));
  for (Index i = 0; i < host.row_count; ++i) vector[i] = generators::Random(i).signed_fraction();
  b = copied_to_device(vector);
  x = make_vector<double>(host.row_count);
  precondition_serially(host, vector);
  expected = copied_to_device(vector);
}

std::vector<std::pair<std::string, PrepareIlu>> ilu_contenders(Phase phase,
                                                               [[maybe_unused]] int fill_level) {
  std::vector<std::pair<std::string, PrepareIlu>> contenders;
  const auto add = [&](const std::string& name, const auto& library, auto... settings) {
    contenders.emplace_back(name, [=](const IluSystem& system) {
      return make_trial(system, phase, library(system, settings...));
    });
  };
  add("longstride", &longstride_ilu, phase != Phase::update_unchecked);
  if (phase == Phase::update_unchecked) return contenders;
#ifdef KOKKOS_ENABLE_CUDA
  const auto cusparse = [](const IluSystem& system, bool uses_levels) {
    return peers::cusparse_ilu(system.matrix, uses_levels);
  };
  if (fill_level == 0) add("cusparse:USE_LEVEL", cusparse, true);
  if (fill_level == 0 && phase != Phase::solve) add("cusparse:NO_LEVEL", cusparse, false);
#endif
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
  using peers::LevelSchedule;
  const auto spiluk = [](const IluSystem& system, LevelSchedule schedule, int chain_width) {
    return peers::kokkos_kernels_ilu(system.matrix, schedule, chain_width, system.fill);
  };
  add("kokkos_kernels:SEQLVLSCHD_RP", spiluk, LevelSchedule::thread_a_row, 0);
  // The schedules differ only in the solves.
  if (phase != Phase::solve) return contenders;
  add("kokkos_kernels:SEQLVLSCHD_TP1", spiluk, LevelSchedule::team_a_row, 0);
  for (const int width : {32, 256}) {
    add(concatenate("kokkos_kernels:SEQLVLSCHD_TP1CHAIN_", width), spiluk, LevelSchedule::chained,
        width);
  }
#endif
  return contenders;
}

}  // namespace longstride::benchmarks
