#include <longstride/gemm/team/gemm.hpp>

namespace longstride::detail::gemm {

LONGSTRIDE_DEVICE(LONGSTRIDE_TEAM_GEMM)

}  // namespace longstride::detail::gemm
