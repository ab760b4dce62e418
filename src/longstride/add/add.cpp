#include <longstride/add/map.hpp>

#include <longstride/sparse/pattern_checks.hpp>

namespace longstride::detail::add {

template <class Exec>
SumAnalysis analyse_sum(const Exec& exec, const Addends& addends) {
  return count_sum<FormOf<Exec>>(exec, addends);
}

template <class Exec>
void write_sum(const Exec& exec, const SumAnalysis& plan, const Csr& sum) {
  fill_sum<FormOf<Exec>>(exec, plan, sum);
}

template <class Exec>
void refresh_sum(const Exec& exec, const Addends& addends, const Csr& sum) {
  refill_sum<FormOf<Exec>>(exec, addends, sum);
}

template <class Exec>
SumMap map_sum(const Exec& exec, const Addends& addends) {
  return map_addends<FormOf<Exec>>(exec, addends);
}

template <class Exec>
void check_mapped(const Exec& exec, const SumMap& map, const Addends& addends, const Csr* sum) {
  PatternChecks checks(plan_reuse, exec);
  checks.queue("M", addends.m, map.m.given);
  checks.queue("N", addends.n, map.n.given);
  // A term has the pattern of the sum if it is sorted and lacks no entry.
  const auto is_whole_term = [&](const Csr& matrix, const Term& term) {
    return is_same_matrix(*sum, matrix) && term.given.is_ascending &&
           term.given.entry_count == map.sum.entry_count;
  };
  if (sum != nullptr && !is_whole_term(addends.m, map.m) && !is_whole_term(addends.n, map.n)) {
    Csr result = *sum;
    result.is_vouched_for = addends.m.is_vouched_for && addends.n.is_vouched_for;
    checks.queue("the sum", result, map.sum);
  }
  checks.wait_and_judge();
}

template <class Exec>
void write_mapped(const Exec& exec, const SumMap& map, Addends addends, const Csr& sum,
                  bool with_pattern) {
  fill_mapped<FormOf<Exec>>(exec, map, addends, sum, with_pattern);
}

template <class Exec>
void copy_indices(const Exec& exec, IndexArray to, IndexArray from, Index count) {
  constexpr const char* label = "longstride::add::pattern";
  if (to.wide == from.wide) {
    copy_contiguous(exec, to.data, from.data, count * to.width());
  } else {
    for_each_index(label, exec, count, CopyIndices{to, from});
  }
  exec.fence(label);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                  \
  template void copy_indices(const Exec&, IndexArray, IndexArray, Index);             \
  template SumMap map_sum(const Exec&, const Addends&);                               \
  template void check_mapped(const Exec&, const SumMap&, const Addends&, const Csr*); \
  template void write_mapped(const Exec&, const SumMap&, Addends, const Csr&, bool);  \
  template SumAnalysis analyse_sum(const Exec&, const Addends&);                      \
  template void write_sum(const Exec&, const SumAnalysis&, const Csr&);               \
  template void refresh_sum(const Exec&, const Addends&, const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::add
