#pragma once

#include <zlib.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <longstride/base/index.hpp>

namespace longstride::io {

/// The text of a plain or gzip file, in whole lines.
class InputFile {
 public:
  static constexpr Index longest_line = Index{1} << 20;

  explicit InputFile(const std::filesystem::path& path);

  /// About `bytes` bytes of what comes next; empty at the end. Valid until the next call.
  std::string_view peek(Index bytes);
  /// Moves past text that holds `lines` line ends.
  void consume(std::string_view text, Index lines);
  /// The next line, without its end.
  std::optional<std::string_view> take_line();

  /// The number of lines consumed.
  [[nodiscard]] Index line() const { return line_; }
  /// A bound on the length of the whole text.
  [[nodiscard]] Index most_text_bytes() const;
  [[nodiscard]] double fraction_read() const;
  [[nodiscard]] const std::string& name() const { return name_; }

  /// "longstride::read_matrix_market: file: line 3".
  [[nodiscard]] std::string place(Index line) const;
  [[noreturn]] void fail(Index line, const std::string& cause) const;

 private:
  void refill(Index bytes);
  void shorten_long_line();

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  Index file_bytes_ = detail::largest_index;
  std::string buffer_;
  std::string_view unread_;
  bool at_end_ = false;
  Index line_ = 0;
};

}  // namespace longstride::io
