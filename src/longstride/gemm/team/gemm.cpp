#include <longstride/gemm/team/gemm.hpp>

namespace longstride::detail {

LONGSTRIDE_DEVICE(LONGSTRIDE_TEAM_GEMM)

}  // namespace longstride::detail
