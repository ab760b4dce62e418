#include <longstride/add.hpp>
#include "survey/krylov_cases.hpp"

namespace longstride::benchmarks {

/// Where a sorted row has `column`, or -1.
KOKKOS_INLINE_FUNCTION Index find_entry(const peers::Matrix& matrix, Index row, int column) {
  for (Index first = matrix.offsets()(row), end = matrix.offsets()(row + 1); first < end;) {
    const Index middle = (first + end) / 2;
    if (matrix.columns()(middle) == column) return middle;
    if (matrix.columns()(middle) < column) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return -1;
}

/// Its rows ascend, each entry is right, and together they use up both terms.
bool is_sum_of(const peers::Matrix& sum, const peers::Addition& given) {
  Index used = 0;
  Kokkos::parallel_reduce(
      "benchmarks::is_sum", PlainRange(0, sum.entry_count()),
      KOKKOS_LAMBDA(Index i, Index & count) {
        const Index row = row_of_entry(sum, i);
        const Index in_m = find_entry(given.m, row, sum.columns()(i));
        const Index in_n = find_entry(given.n, row, sum.columns()(i));
        const double value = (in_m < 0 ? 0 : given.alpha * given.m.values()(in_m)) +
                             (in_n < 0 ? 0 : given.beta * given.n.values()(in_n));
        const bool is_right = (in_m >= 0 || in_n >= 0) &&
                              Kokkos::abs(sum.values()(i) - value) < 1e-14 &&
                              (i == sum.offsets()(row) || sum.columns()(i - 1) < sum.columns()(i));
        count += is_right ? (in_m >= 0) + (in_n >= 0) : -(Index{1} << 32);
      },
      used);
  return used == given.m.entry_count() + given.n.entry_count();
}

namespace {

peers::Add longstride_add(const peers::Addition& given) {
  return [given] {
    const peers::Matrix sum = add(Exec(), given.alpha, given.m, given.beta, given.n);
    return peers::Sum{sum, [=] { add(Exec(), given.alpha, given.m, given.beta, given.n, sum); }};
  };
}

Trial trial_of(const peers::Addition& given, const peers::Add& make_sum, bool reuses) {
  const auto sum = std::make_shared<peers::Sum>();
  const auto is_right = [=] { return is_sum_of(sum->result, given); };
  const Counters work{
      {"entries", static_cast<double>(given.m.entry_count() + given.n.entry_count())}};
  if (!reuses) return {work, [=] { *sum = make_sum(); }, is_right, [=] { *sum = {}; }};
  *sum = make_sum();
  Kokkos::deep_copy(sum->result.values(), 1e9);
  return {work, sum->repeat_values, is_right};
}

}  // namespace

Entrants open_add(const std::string& input) {
  const std::vector<std::string> names = split(input, '+');
  const auto term = [](const std::string& name) {
    return on_device<peers::Matrix>(load({name.substr(0, name.find('^')), name.ends_with("^T")}));
  };
  const peers::Addition given{2, term(names.at(0)), -0.5, term(names.at(1))};

  Entrants entrants;
  for (const bool reuses : {false, true}) {
    const auto enter = [&](const char* name, peers::Add (*library)(const peers::Addition&)) {
      entrants.push_back({reuses ? "new_values" : "sum", name,
                          [=] { return trial_of(given, library(given), reuses); }});
    };
    enter("longstride", longstride_add);
#ifdef KOKKOS_ENABLE_CUDA
    enter("cusparse", peers::cusparse_add);
#endif
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
    enter("kokkos_kernels", peers::kokkos_kernels_add);
#endif
  }
  return entrants;
}

}  // namespace longstride::benchmarks
