#include <longstride/base/message.hpp>
#include <longstride/core/host_memory.hpp>
#include <longstride/errors.hpp>
#include <longstride/matrix_io/matrix_files.hpp>
#include "io/duplicates.hpp"
#include "io/symmetry.hpp"

namespace longstride::detail {
namespace {

constexpr const char* label = "longstride::io::parse";
constexpr Index piece_bytes = Index{1} << 20;

void refuse_false_promises(const io::InputFile& file, const io::Header& header) {
  const Index shortest_entry = header.is_array ? 2 : 4;
  if (header.listed_count > file.most_text_bytes() / shortest_entry) {
    file.fail(file.line(), concatenate("the header promises ", header.listed_count,
                                       " entries, more than a file of this size can hold"));
  }
  const Index copies = header.symmetry == io::Symmetry::general ? 1 : 2;
  const Index needed = assembly_bytes(
      header.row_count, saturating_product(header.listed_count, copies), header.parts());
  const Index available = memory_override_or(available_host_memory());
  if (needed > available) {
    const std::string what =
        concatenate(file.place(file.line()), ": a ", header.row_count, " x ", header.column_count,
                    " matrix with ", header.listed_count, " entries");
    throw_out_of_memory(what.c_str(), "Host", needed, available);
  }
}

std::vector<std::string_view> cut_at_lines(std::string_view text) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, std::min(text.find('\n', piece_bytes), text.size()) + 1));
    text.remove_prefix(pieces.back().size());
  }
  return pieces;
}

std::vector<io::ParsedLines> read_entries(const HostExecutor& host, io::InputFile& file,
                                          const io::Header& header, bool for_float,
                                          const std::function<void(double)>& progress) {
  std::vector<io::ParsedLines> kept;
  Index missing = header.listed_count;
  EntryList::Place next_place = io::first_array_place(header);
  const Index block_bytes = 2 * host.concurrency() * piece_bytes;
  for (std::string_view text; !(text = file.peek(block_bytes)).empty();) {
    const auto pieces = cut_at_lines(text);
    std::vector<io::ParsedLines> parsed(pieces.size());
    host.run(label, std::ssize(pieces), [&](Index i) {
      parsed[i] = io::parse_entries(header, pieces[i], for_float, missing);
    });
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      // Only now is it known how many entries came before, and so which line is one too many.
      if (parsed[i].listed_count > missing)
        parsed[i] = io::parse_entries(header, pieces[i], for_float, missing);
      parsed[i].lines_before = file.line();
      file.consume(pieces[i], parsed[i].line_count);
      if (!parsed[i].error.empty()) file.fail(file.line(), parsed[i].error);
      missing -= parsed[i].listed_count;
      if (header.is_array) io::place_array_values(header, next_place, parsed[i].entries);
      if (parsed[i].listed_count > 0) kept.push_back(std::move(parsed[i]));
    }
    if (progress) progress(file.fraction_read());
  }
  if (missing > 0) {
    file.fail(file.line(),
              concatenate("the file ends after ", header.listed_count - missing, " of the ",
                          header.listed_count, " entries that the header promises"));
  }
  return kept;
}

io::Warning first_rounded(const std::vector<io::ParsedLines>& pieces) {
  for (const io::ParsedLines& piece : pieces) {
    const auto& [line, cause] = piece.first_rounded;
    if (!cause.empty()) return {piece.lines_before + line, cause};
  }
  return {};
}

HostCsr read(const HostExecutor& host, const std::filesystem::path& path, ScalarType type,
             const std::function<void(double)>& progress,
             const std::function<void(const std::string&)>& warn) {
  io::InputFile file(path);
  const io::Header header = io::read_header(file);
  if (header.field == io::Field::complex && !is_complex_type(type)) {
    file.fail(1, "the file is complex, but the matrix asked for is real");
  }
  refuse_false_promises(file, header);
  const bool for_float = type == ScalarType::float32 || type == ScalarType::complex64;
  std::vector<io::ParsedLines> pieces = read_entries(host, file, header, for_float, progress);
  // Nobody would learn how an ambiguous file was read.
  const auto report = [&](const std::string& place, const std::string& cause) {
    if (cause.empty()) return;
    if (!warn) throw FileError(place + ": " + cause);
    warn(place + ": " + cause);
  };
  for (const auto& [line, cause] :
       {first_rounded(pieces), io::complete_symmetry(host, header, pieces)}) {
    report(file.place(line), cause);
  }
  std::vector<EntryList> lists;
  lists.reserve(pieces.size());
  for (io::ParsedLines& piece : pieces) lists.push_back(std::move(piece.entries));
  io::DuplicateSums sums(header.field, for_float);
  HostCsr matrix = assemble(host, header.row_count, header.column_count, header.parts(),
                            std::move(lists), std::bind_front(&io::DuplicateSums::check, &sums));
  const std::string whole_file = message("read_matrix_market", file.name());
  if (!sums.overflowed.cause.empty()) throw FileError(whole_file + ": " + sums.overflowed.cause);
  report(whole_file, sums.rounded.cause);
  return matrix;
}

}  // namespace

HostCsr matrix_io::read_matrix_file(const HostExecutor& host, const std::filesystem::path& path,
                                    ScalarType type, const std::function<void(double)>& progress,
                                    const std::function<void(const std::string&)>& warn) {
  return guard_host_memory(("read_matrix_market: " + path.string()).c_str(),
                           [&] { return read(host, path, type, progress, warn); });
}

}  // namespace longstride::detail
