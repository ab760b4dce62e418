#pragma once

#include <stdexcept>
#include <vector>

#include <longstride/core/forms.hpp>
#include "checks/device.hpp"
#include "support/emulated_team.hpp"

// Lets a test run a kernel as the library does, and in a host build on emulated teams too.
namespace longstride::tests {

/// "Plain" teams have no optional traits.
enum class Form : std::uint8_t { native, lanes_32, lanes_32_plain, lanes_64, lanes_64_plain };

inline std::vector<Form> all_forms() {
  using enum Form;
  if (!checks::on_host) return {native};
  return {native, lanes_32, lanes_32_plain, lanes_64, lanes_64_plain};
}

inline std::string name_of(Form form) {
  constexpr const char* names[] = {"native", "lanes_32", "lanes_32_plain", "lanes_64",
                                   "lanes_64_plain"};
  return names[static_cast<int>(form)];
}

/// Returns body(std::type_identity<Team>()) for the emulated Team of `form`.
template <class Result, class Body>
Result with_emulated_team([[maybe_unused]] Form form, [[maybe_unused]] const Body& body) {
  if constexpr (checks::on_host && std::is_class_v<Body>) {
    if (form == Form::lanes_32) return body(std::type_identity<EmulatedTeam<32, true>>());
    if (form == Form::lanes_32_plain) return body(std::type_identity<EmulatedTeam<32, false>>());
    if (form == Form::lanes_64) return body(std::type_identity<EmulatedTeam<64, true>>());
    if (form == Form::lanes_64_plain) return body(std::type_identity<EmulatedTeam<64, false>>());
  }
  throw std::logic_error("this build does not emulate that form");
}

}  // namespace longstride::tests
