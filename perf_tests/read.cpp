#include <unistd.h>

#include <longstride/matrix_market.hpp>
#include "suite.hpp"

namespace longstride::benchmarks {
namespace {

struct TextFile {
  explicit TextFile(const std::string& source) : matrix(load_square(source)) {
    detail::matrix_io::with_host_threads(Exec(), [&](const auto& host) {
      detail::matrix_io::write_coordinate_file(host, path, matrix);
    });
  }
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  ~TextFile() { std::remove(path.c_str()); }

  detail::HostCsr matrix;
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / concatenate("longstride-", getpid(), ".mtx");
};

}  // namespace

void add_read(Suite& suite) {
  const std::string source = "uniform:500000:16";
  suite.input<TextFile>("read/" + source, source).add("plain", "longstride", [](TextFile& file) {
    using Matrix = CsrMatrix<double, Index, Index, Kokkos::HostSpace>;
    const auto read = std::make_shared<Matrix>();
    return Trial{{{"bytes", static_cast<double>(std::filesystem::file_size(file.path))}},
                 [read, &file] {
                   *read =
                       read_matrix_market<Matrix>(Kokkos::DefaultHostExecutionSpace(), file.path);
                 },
                 [read, &file] {
                   const Index entries = file.matrix.entry_count();
                   return read->entry_count() == entries &&
                          std::equal(&file.matrix.columns[0], &file.matrix.columns[entries],
                                     read->columns().data()) &&
                          std::equal(&file.matrix.values[0], &file.matrix.values[entries],
                                     read->values().data());
                 },
                 [read] { *read = {}; }};
  });
}

}  // namespace longstride::benchmarks
