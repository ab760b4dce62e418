#include <longstride/sparse/groups.hpp>

#include <longstride/sparse/sort_groups.hpp>

namespace longstride::detail {

template <class Exec>
void sort_groups(const Exec& exec, const Groups& groups) {
  if constexpr (runs_on_host<Exec>) {
    sort_groups_by_thread(exec, groups);
  } else {
    sort_groups_by_team(exec, groups);
  }
}

#define LONGSTRIDE_INSTANTIATE(Exec) template void sort_groups(const Exec&, const Groups&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
