#include <charconv>

#include <longstride/base/message.hpp>
#include <longstride/core/host_memory.hpp>
#include <longstride/matrix_io/matrix_files.hpp>
#include "io/output_file.hpp"

namespace longstride::detail {
namespace {

/// The shortest text that reads back as the same number, and a blank.
template <class Number>
void append(std::string& text, Number value) {
  char digits[32];
  text.append(digits, std::to_chars(std::begin(digits), std::end(digits), value).ptr);
  text += ' ';
}

void finish_line(std::string& text, const double* value, Index parts) {
  for (Index part = 0; part < parts; ++part) append(text, value[part]);
  text.back() = '\n';
}

/// format(text, entries) appends the lines of some entries. Threads format while none writes.
template <class Format>
void write_file(const HostExecutor& host, const std::filesystem::path& path, const char* kind,
                Index parts, const std::string& sizes, Index entry_count, const Format& format) {
  constexpr Index entries_per_task = Index{1} << 15;
  guard_host_memory(("write_matrix_market: " + path.string()).c_str(), [&] {
    io::OutputFile file(path);
    file.write(concatenate("%%MatrixMarket matrix ", kind, parts == 2 ? " complex" : " real",
                           " general\n", sizes, "\n"));
    std::vector<std::string> texts(static_cast<std::size_t>(host.concurrency()));
    for_each_tile({0, entry_count}, entries_per_task * std::ssize(texts), [&](Span block) {
      host.run("longstride::io::format", std::ssize(texts), [&](Index task) {
        const Span mine = share(block.size(), std::ssize(texts), task);
        texts[task].clear();
        format(texts[task], Span{block.begin + mine.begin, block.begin + mine.end});
      });
      for (const std::string& text : texts) file.write(text);
    });
    file.commit();
  });
}

}  // namespace

void matrix_io::write_coordinate_file(const HostExecutor& host, const std::filesystem::path& path,
                                      const HostCsr& matrix) {
  const auto& offsets = matrix.offsets;
  write_file(host, path, "coordinate", matrix.parts,
             concatenate(matrix.row_count, " ", matrix.column_count, " ", matrix.entry_count()),
             matrix.entry_count(), [&](std::string& text, Span entries) {
               auto row_end = std::upper_bound(offsets.begin(), offsets.end(), entries.begin);
               for (Index i = entries.begin; i < entries.end; ++i) {
                 while (*row_end <= i) ++row_end;
                 append(text, row_end - offsets.begin());
                 append(text, matrix.columns[i] + 1);
                 finish_line(text, &matrix.values[i * matrix.parts], matrix.parts);
               }
             });
}

void matrix_io::write_array_file(const HostExecutor& host, const std::filesystem::path& path,
                                 Index rows, Index columns, Index parts, const double* values) {
  write_file(host, path, "array", parts, concatenate(rows, " ", columns), rows * columns,
             [&](std::string& text, Span entries) {
               for (Index i = entries.begin; i < entries.end; ++i)
                 finish_line(text, values + i * parts, parts);
             });
}

}  // namespace longstride::detail
