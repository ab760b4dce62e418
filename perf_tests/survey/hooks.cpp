// Kokkos Kernels' calls with the hooks on, against the same with them off and against the vendor's
// library. The trials are those of the other surveys' peers.

#include <algorithm>

#include <kokkos_kernels/record.hpp>
#include <kokkos_kernels/states.hpp>
#include "survey/krylov_cases.hpp"

namespace longstride::benchmarks {

#ifdef LONGSTRIDE_HAS_HOOKS
namespace {

struct Kind {
  Entrants (*open)(const std::string&);
  std::map<std::string, std::string> operations;  ///< There, and here.
};

const std::map<std::string, Kind> kinds = {
    {"gemm", {open_gemm_of_kokkos_kernels, {{"product", "gemm"}}}},
    {"vectors",
     {[](const std::string& length) { return open_short_vectors(std::stoll(length)); },
      {{"dot_to_host", "dot"}, {"norm2_to_host", "nrm2"}, {"axpby", "axpby"}}}},
    {"spmv", {open_spmv, {{"shared", "spmv"}}}},
    {"solve", {open_solve, {{"analysis", "sptrsv_symbolic"}, {"solve", "sptrsv_solve"}}}},
    {"ilu", {open_ilu, {{"set_up", "spiluk"}, {"update_values", "spiluk_numeric"}}}},
    {"spgemm", {open_spgemm, {{"product", "spgemm"}, {"reuse", "spgemm_numeric"}}}},
    {"add", {open_add, {{"sum", "spadd"}, {"planned", "spadd_numeric"}}}},
};

struct HooksOn {
  HooksOn() { hooks::turn_on(true); }
  HooksOn(const HooksOn&) = delete;
  HooksOn& operator=(const HooksOn&) = delete;
  ~HooksOn() { hooks::turn_on(false); }
};

/// The hooks stay on while the trial lives.
Trial with_hooks(const std::function<Trial()>& prepare) {
  const auto on = std::make_shared<HooksOn>();
  Trial trial = prepare();
  trial.run = [on, run = trial.run] { run(); };
  // No contender is timed for freeing its last result, and ours outlives its handle.
  trial.reset = [reset = trial.reset] {
    if (reset) reset();
    hooks::find_state(nullptr);
  };
  return queued(trial);
}

}  // namespace

Entrants open_hooks(const std::string& input) {
  const std::size_t colon = input.find(':');
  const Kind& kind = kinds.at(input.substr(0, colon));
  const Entrants others = kind.open(input.substr(colon + 1));
  Entrants entrants;
  for (const auto& [there, here] : kind.operations) {
    const auto first = std::ranges::find_if(others, [&, &operation = there](const Entrant& other) {
      return other.operation == operation && other.contender.starts_with("kokkos_kernels");
    });
    if (first == others.end()) continue;
    entrants.push_back(
        {here, "longstride", [prepare = first->prepare] { return with_hooks(prepare); }});
    for (const Entrant& other : others) {
      const std::string library = split(other.contender, ':').front();
      if (other.operation == there &&
          (library == "kokkos_kernels" || library == "cublas" || library == "cusparse"))
        entrants.push_back(
            {here, other.contender, [prepare = other.prepare] { return queued(prepare()); }});
    }
  }
  return entrants;
}
#else
Entrants open_hooks(const std::string&) {
  throw NotApplicable("it needs a build with Kokkos Kernels");
}
#endif

}  // namespace longstride::benchmarks
