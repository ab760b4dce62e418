#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include <longstride/core/forms.hpp>
#include "checks/device.hpp"
#include "support/emulated_team.hpp"

// Lets a test run a kernel as the library does, and in a host build on emulated teams too.
namespace longstride::tests {

/// "Plain" teams have no optional traits. The first two emulated teams differ in both respects.
enum class Form : std::uint8_t { native, lanes_32, lanes_64_plain, lanes_32_plain, lanes_64 };

inline constexpr int emulated_teams = checks::on_host ? LONGSTRIDE_EMULATED_TEAMS : 0;
/// Enough for kernels that use no optional trait.
inline constexpr int team_widths = std::min(emulated_teams, 2);

inline std::vector<Form> all_forms(int teams = emulated_teams) {
  std::vector<Form> forms;
  for (int form = 0; form <= teams; ++form) forms.push_back(static_cast<Form>(form));
  return forms;
}

inline std::string name_of(Form form) {
  constexpr const char* names[] = {"native", "lanes_32", "lanes_64_plain", "lanes_32_plain",
                                   "lanes_64"};
  return names[static_cast<int>(form)];
}

/// Returns body(std::type_identity<Team>()) for the emulated Team of `form`, which is one of the
/// first `teams`. No other is compiled.
template <class Result, int teams = emulated_teams, class Body>
Result with_emulated_team([[maybe_unused]] Form form, [[maybe_unused]] const Body& body) {
  if constexpr (teams > 0) {
    constexpr auto last = static_cast<Form>(teams);
    constexpr bool is_narrow = last == Form::lanes_32 || last == Form::lanes_32_plain;
    constexpr bool has_traits = last == Form::lanes_32 || last == Form::lanes_64;
    if (form != last) return with_emulated_team<Result, teams - 1>(form, body);
    return body(std::type_identity<EmulatedTeam<is_narrow ? 32 : 64, has_traits>>());
  } else {
    throw std::logic_error("this build does not emulate that form");
  }
}

}  // namespace longstride::tests
