#pragma once

// Gives DeviceTeam its WarpgroupTeam, if this build has one.

#include <longstride/arch/device.hpp>
#include <longstride/arch/warpgroups.hpp>

#ifdef LONGSTRIDE_SM_90A
#include <longstride/arch/cuda/warpgroup_team.hpp>
#endif
