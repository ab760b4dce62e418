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

template <bool Checks>
peers::Add longstride_plan(const peers::Addition& given) {
  return [given] {
    const auto plan = std::make_shared<AddPlan<peers::Matrix>>(Exec(), given.m, given.n);
    const peers::Matrix sum = plan->add(Exec(), given.alpha, given.m, given.beta, given.n);
    return peers::Sum{sum, [=] {
                        if (Checks)
                          return plan->add(Exec(), given.alpha, given.m, given.beta, given.n, sum);
                        plan->add(Exec(), given.alpha, unchecked(given.m), given.beta,
                                  unchecked(given.n), sum);
                      }};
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

peers::Matrix term(const std::string& name) {
  return on_device<peers::Matrix>(load({name.substr(0, name.find('^')), name.ends_with("^T")}));
}

Entrants sum_entrants(const peers::Addition& given) {
  Entrants entrants;
  const auto enter = [&](const std::string& operation, const char* name,
                         peers::Add (*library)(const peers::Addition&)) {
    entrants.push_back(
        {operation, name, [=] { return trial_of(given, library(given), operation != "sum"); }});
  };
  for (const std::string operation : {"sum", "planned"}) {
    enter(operation, "longstride", operation == "sum" ? longstride_add : longstride_plan<true>);
#ifdef KOKKOS_ENABLE_CUDA
    enter(operation, "cusparse", peers::cusparse_add);
#endif
#ifdef LONGSTRIDE_HAS_KOKKOS_KERNELS
    enter(operation, "kokkos_kernels", peers::kokkos_kernels_add);
#endif
  }
  enter("new_values", "longstride", longstride_add);
  enter("planned_unchecked", "longstride", longstride_plan<false>);
  return entrants;
}

}  // namespace

Entrants open_add(const std::string& input) {
  const std::vector<std::string> names = split(input, '+');
  return sum_entrants({2, term(names.at(0)), -0.5, term(names.at(1))});
}

Entrants open_sum_with_diagonal(const std::string& input) {
  const peers::Matrix m = term(input);
  return sum_entrants({2, m, -0.5, term(concatenate("diagonal:", m.row_count()))});
}

}  // namespace longstride::benchmarks
