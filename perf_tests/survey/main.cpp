// Times the trials that scripts/survey asks for. A request is a line of fields with tabs between:
//
//   open SURVEY INPUT                  makes the data; the answer lists OPERATION/CONTENDER
//   time NUMBER REPETITIONS PATIENCE   the answer has seconds=A,B,... and the counters
//
// An answer is a line that starts with "answer", or with "refusal" and then gives the cause.

#include <iomanip>
#include <iostream>

#include "checks/device.hpp"
#include "common/context.hpp"
#include "peers/loaded.hpp"
#include "survey/cases.hpp"
#include "survey/krylov_cases.hpp"

namespace longstride::benchmarks {
namespace {

const std::map<std::string, Entrants (*)(const std::string&)> surveys = {
    {"add", open_add},           {"batch", open_batch},
    {"calls", open_calls},       {"cg", open_conjugate_gradient},
    {"gemm", open_gemm},         {"half", open_mixed},
    {"hooks", open_hooks},       {"ilu", open_ilu},
    {"mixed", open_mixed},       {"permutation", open_permutation},
    {"solve", open_solve},       {"spgemm", open_spgemm},
    {"spmv", open_spmv},         {"square", open_square},
    {"vectors", open_vectors},   {"ilu_k", open_fill},
    {"assembly", open_assembly}, {"dense_lu", open_dense_lu},
};

/// Short trials run more often than asked, and long ones less. One whose first run takes more than
/// `patience` seconds has that as its only time.
std::vector<double> times_of(const Trial& trial, std::size_t repetitions, double patience) {
  constexpr double warm_up_seconds = device_or_host(0.005, 0.03);
  constexpr double least_seconds = 0.02;
  constexpr double most_seconds = 0.25;
  constexpr std::size_t most_runs = 25;

  Kokkos::Timer timer;
  const double first = trial.seconds();
  if (first > patience) return {first};
  while (timer.seconds() < warm_up_seconds) std::ignore = trial.seconds();

  std::vector<double> times;
  timer.reset();
  do {
    times.push_back(trial.seconds());
  } while (times.size() < repetitions
               ? timer.seconds() < most_seconds
               : timer.seconds() < least_seconds && times.size() < most_runs);
  return times;
}

std::string answer(const std::vector<std::string>& request, Entrants& entrants) {
  std::ostringstream text;
  text << std::setprecision(15) << "answer";
  if (request.at(0) == "open") {
    entrants.clear();
    entrants = surveys.at(request.at(1))(request.at(2));
    for (const Entrant& entrant : entrants)
      text << '\t' << entrant.operation << '/' << entrant.contender;
    return text.str();
  }
  const Trial trial = entrants.at(std::stoul(request.at(1))).prepare();
  const char* separator = "\tseconds=";
  for (const double time : times_of(trial, std::stoul(request.at(2)), std::stod(request.at(3))))
    text << std::exchange(separator, ",") << time;
  for (const auto& [name, value] : trial.verified()) text << '\t' << name << '=' << value;
  return text.str();
}

void serve() {
  Entrants entrants;
  for (std::string line; std::getline(std::cin, line);) {
    std::string reply;
    try {
      reply = answer(split(line, '\t'), entrants);
    } catch (const std::exception& error) {
      reply = "refusal\t" + refusal_of(error);
      std::replace(reply.begin(), reply.end(), '\n', ' ');
    }
    // A trial that has broken the device ends the process here, and so is the one that is blamed.
    Kokkos::fence();
    // Peers print too, and not always whole lines.
    std::cout << '\n' << reply << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace longstride::benchmarks

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (!longstride::peers::load_peers(argc, argv)) return 2;
  if (longstride::checks::print_platform_if_asked(argc, argv, longstride::benchmarks::context))
    return 0;
  if (argc > 1) {
    std::cerr << "error: this program serves scripts/survey, and takes only --peer\n";
    return 2;
  }
  longstride::benchmarks::serve();
}
