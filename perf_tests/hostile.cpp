// Shapes in which one row or column holds much of the work, or whose columns lie far apart or
// collide. Each is timed beside a regular matrix of like work.

#include <longstride/transpose.hpp>
#include "common/solve_trials.hpp"
#include "common/spgemm_trials.hpp"
#include "suite.hpp"

namespace longstride::benchmarks {
namespace {

using Sources = std::vector<MatrixSource>;

/// Gives prepare(sources) to the two contenders.
template <class Prepare>
void add_shape(Suite& suite, const std::string& name, const std::string& operation,
               const Sources& hostile, const Sources& regular, const Prepare& prepare) {
  const auto input =
      suite.input<std::array<Sources, 2>>("hostile/" + name, std::array{hostile, regular});
  input.add(operation, "longstride", [prepare](const auto& both) { return prepare(both[0]); });
  input.add(operation, "regular_matrix", [prepare](const auto& both) { return prepare(both[1]); });
}

template <class Matrix = peers::Matrix>
Trial product_of(const Sources& sources) {
  Factors factors(sources);
  return product_trial<Matrix>(factors, false, LongstrideOnce());
}

bool is_transpose_of(const peers::Matrix& result, const MatrixSource& source) {
  const detail::HostCsr found = detail::matrix_io::to_host("benchmarks", Exec(), result);
  const detail::HostCsr wanted = load({source.name, !source.is_transposed});
  const Index entries = wanted.entry_count();
  return found.offsets == wanted.offsets &&
         std::equal(&found.columns[0], &found.columns[entries], &wanted.columns[0]) &&
         std::equal(&found.values[0], &found.values[entries], &wanted.values[0]);
}

Trial transpose_trial(const MatrixSource& source, bool refreshes) {
  const auto matrix = on_device<peers::Matrix>(load(source));
  const auto result = std::make_shared<peers::Matrix>();
  Trial trial{{{"entries", static_cast<double>(matrix.entry_count())}},
              [=] { *result = transpose(Exec(), matrix); },
              [=] { return is_transpose_of(*result, source); },
              [=] { *result = {}; }};
  if (refreshes) {
    trial.run();
    longstride::deep_copy(result->values(), 0.0);
    trial.run = [=] { transpose(Exec(), matrix, *result); };
    trial.reset = {};
  }
  return trial;
}

Trial analysis_of(const Sources& sources) {
  const auto system = std::make_shared<System>(sources[0].name, false, 1);
  const auto contenders = solve_contenders({Phase::analysis});
  const auto ours =
      std::ranges::find(contenders, "longstride", [](const auto& each) { return each.first; });
  Trial trial = ours->second(*system);
  trial.run = [system, run = trial.run] { run(); };  // The trial only refers to the system.
  return trial;
}

}  // namespace

void add_hostile(Suite& suite) {
  const MatrixSource full_row{"longrow:1000000"};
  const MatrixSource diagonal{"diagonal:1000000"};
  const MatrixSource nearly_nothing{"scattered:1000000:1000"};
  const MatrixSource pairs{"blocks:500000:2"};
  add_shape(suite, "full_row_squared", "product", {full_row}, {{"chain:1000000"}, diagonal},
            product_of<>);
  add_shape(suite, "row_over_2_31_columns", "product", {full_row, {"random:1000000:2147483647:1"}},
            {pairs, diagonal}, product_of<>);
  add_shape(suite, "full_row_times_nearly_nothing", "product", {full_row, nearly_nothing},
            {pairs, nearly_nothing}, product_of<>);
  add_shape(suite, "fibonacci_spacing", "product", {{"uniform:4096:4"}, {"spaced:4096:256:46368"}},
            {{"chain:1400000"}, {"diagonal:1400000"}}, product_of<>);
  for (const Index length : {4, 16, 40}) {
    const auto factors = [&](Index columns) {
      const Index rows = 20'000'000 / (length * length);
      return Sources{{concatenate("uniform:", rows, ":", length)},
                     {concatenate("random:", rows, ":", columns, ":", length)}};
    };
    add_shape(suite, "2_40_columns_in_rows_of_" + std::to_string(length * length), "product",
              factors(Index{1} << 40), factors(INT32_MAX), product_of<peers::Widest<double>>);
  }
  for (const bool refreshes : {false, true}) {
    add_shape(suite, "full_column", refreshes ? "refreshed_transpose" : "transpose",
              {{full_row.name, true}}, {pairs}, [refreshes](const Sources& sources) {
                return transpose_trial(sources[0], refreshes);
              });
  }
  add_shape(suite, "arrow", "analysis", {{"arrow:1000000"}}, {{"blocks:333333:3"}}, analysis_of);
}

}  // namespace longstride::benchmarks
