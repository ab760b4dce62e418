#pragma once

#include <vector>

#include <longstride/core/forms.hpp>
#include "checks/device.hpp"
#include "support/emulator.hpp"
#include "support/recorder.hpp"

// Lets a test run every form of a kernel that this build can.
namespace longstride::tests {

enum class Form : std::uint8_t { native, portable, emulated_warps };

inline std::vector<Form> all_forms() {
  if (checks::on_host) return {Form::native, Form::portable, Form::emulated_warps};
  return {Form::native, Form::portable};
}

inline std::string name_of(Form form) {
  return form == Form::native ? "native" : form == Form::portable ? "portable" : "emulated_warps";
}

struct EmulatedTeams {
  using Exec = checks::Exec;
  static Index processors(const Exec&) { return 1; }

  template <class Kernel>
  static void launch(const char* label, const Exec&, Index count, const Kernel& kernel) {
    Recorder::note_kernel(label);
    static_assert(Kernel::scratch_bytes <= detail::largest_scratch(Kernel::threads));
    emulate_teams(count, Kernel::threads, Kernel::scratch_bytes,
                  [&kernel](const EmulatedTeam& team) { kernel(team); });
  }
};

/// Calls body with the type of a form that the library does not use on this execution space.
template <class Body>
auto with_other_form(Form form, const Body& body) {
  using Emulated = std::conditional_t<checks::on_host, EmulatedTeams, detail::PortableForm>;
  return form == Form::portable ? body(detail::PortableForm()) : body(Emulated());
}

}  // namespace longstride::tests
