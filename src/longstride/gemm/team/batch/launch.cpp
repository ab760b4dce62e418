#include <longstride/gemm/team/batch/launch.hpp>

namespace longstride::detail::gemm {

LONGSTRIDE_DEVICE(LONGSTRIDE_TEAM_BATCH)

}  // namespace longstride::detail::gemm
