#include "common/spgemm_trials.hpp"
#include "suite.hpp"

namespace longstride::benchmarks {
namespace {

/// Runs the product once with the library's first index types, and takes wider ones if that fails.
template <class Value, class Library>
Trial trial_in(Factors& factors, bool reuses, const Library& library) {
  try {
    Trial trial = product_trial<typename Library::template First<Value>>(factors, reuses, library);
    trial.run();
    return trial;
  } catch (const std::exception&) {
    return product_trial<typename Library::template Wider<Value>>(factors, reuses, library);
  }
}

void add_case(Suite& suite, const std::string& name, const std::vector<MatrixSource>& sources) {
  const auto input = suite.input<Factors>(name, sources);
  const auto add = [&](const std::string& operation, const std::string& contender, auto library) {
    input.add(operation, contender, [library, reuses = operation == "reuse"](Factors& factors) {
      return factors.is_complex() ? trial_in<peers::Complex>(factors, reuses, library)
                                  : trial_in<double>(factors, reuses, library);
    });
  };
  for_each_spgemm_operation(add);
  for_each_spgemm_peer(add);
}

}  // namespace

void add_spgemm(Suite& suite, const std::vector<FileInput>& files) {
  for (const char* name : {"stencil5:2048", "stencil7:160", "stencil27:100", "stencil27:160",
                           "uniform:1000000:16", "rmat:16", "cliques:540000"}) {
    add_case(suite, concatenate("spgemm/", name), {{name}});
  }
  add_case(suite, "spgemm_other/uniform:1000000:48", {{"uniform:1000000:48"}});
  add_case(suite, "spgemm_multigrid/AP:160", {{"stencil7:160"}, {"multigrid_p:160"}});
  add_case(suite, "spgemm_multigrid/R(AP):160", {{"multigrid_r:160"}, {"multigrid_ap:160"}});
  const std::string wide = "random:500000:2000000:16";
  add_case(suite, "spgemm_transposed/" + wide + "*transpose", {{wide}, {wide, true}});
  for (const FileInput& file : files) {
    if (file.name.starts_with("spgemm")) add_case(suite, file.name, file.matrices);
  }
}

}  // namespace longstride::benchmarks
