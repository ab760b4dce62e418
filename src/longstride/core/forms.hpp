#pragma once

// Every kernel has two forms: one for host threads, and one for the teams of a GPU. Algorithms
// take the form as a template argument, so the tests can run emulated teams on the host.

#include <type_traits>

#include <longstride/arch/device.hpp>
#include <longstride/core/spaces.hpp>

namespace longstride::detail {

struct HostForm {};

/// The form for teams is a Team class; see arch/teams.hpp.
template <class Form>
concept TeamForm = !std::is_same_v<Form, HostForm>;

template <class Exec>
using FormOf = std::conditional_t<runs_on_host<Exec>, HostForm, arch::DeviceTeam>;

}  // namespace longstride::detail
