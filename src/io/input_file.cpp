#include "io/input_file.hpp"

#include <cerrno>
#include <cstring>

#include <longstride/base/message.hpp>
#include <longstride/errors.hpp>

namespace longstride::io {

using detail::message;

InputFile::InputFile(const std::filesystem::path& path)
    : name_(path.string()), file_(gzopen(path.c_str(), "rb"), gzclose) {
  if (!file_) {
    if (errno == ENOMEM) throw std::bad_alloc();
    throw FileError(
        message("read_matrix_market", "cannot open ", name_, ": ", std::strerror(errno)));
  }
  gzbuffer(file_.get(), 1U << 17);
  std::error_code no_size;
  const auto size = std::filesystem::file_size(path, no_size);
  if (!no_size) file_bytes_ = static_cast<Index>(size);
}

void InputFile::refill(Index bytes) {
  const std::size_t kept = unread_.size();
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  const auto wanted = static_cast<std::size_t>(std::min(bytes, most_text_bytes()) + 1);
  if (buffer_.size() < kept + wanted) buffer_.resize(kept + wanted);
  const std::size_t got = gzfread(buffer_.data() + kept, 1, wanted, file_.get());
  unread_ = {buffer_.data(), kept + got};
  at_end_ = got < wanted;

  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_OK) return;
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  throw FileError(message("read_matrix_market", "cannot read ", name_, ": ",
                          status == Z_ERRNO       ? std::strerror(errno)
                          : status == Z_BUF_ERROR ? "the gzip data is cut short"
                                                  : "the gzip data is damaged"));
}

/// Of a comment, only the sign is kept. The banner starts with that sign too, but is no comment.
void InputFile::shorten_long_line() {
  const std::size_t comment = unread_.find('%');
  if (line_ == 0 || comment == std::string_view::npos || unread_.find('\r') < unread_.size() - 1) {
    fail(line_ + 1, "the line is longer than 1 MiB; lines must end in LF or CRLF");
  }
  unread_ = unread_.substr(0, comment + 1);
}

std::string_view InputFile::peek(Index bytes) {
  if (!at_end_ && std::ssize(unread_) < bytes) refill(bytes);
  while (!at_end_ && unread_.find('\n') == std::string_view::npos) {
    if (std::ssize(unread_) > longest_line + 1) shorten_long_line();
    refill(longest_line);
  }
  return at_end_ ? unread_ : unread_.substr(0, unread_.rfind('\n') + 1);
}

void InputFile::consume(std::string_view text, Index lines) {
  unread_.remove_prefix(text.size());
  line_ += lines;
}

std::optional<std::string_view> InputFile::take_line() {
  const std::string_view text = peek(4096);
  if (text.empty()) return {};
  const std::string_view taken = text.substr(0, text.find('\n'));
  consume(text.substr(0, taken.size() + 1), 1);
  return taken;
}

Index InputFile::most_text_bytes() const {
  constexpr Index best_deflate_ratio = 1032;
  return detail::saturating_product(file_bytes_,
                                    gzdirect(file_.get()) != 0 ? 1 : best_deflate_ratio);
}

double InputFile::fraction_read() const {
  return at_end_ ? 1
                 : static_cast<double>(gzoffset(file_.get())) / static_cast<double>(file_bytes_);
}

std::string InputFile::place(Index line) const {
  return message("read_matrix_market", name_, ": line ", line);
}

void InputFile::fail(Index line, const std::string& cause) const {
  throw FileError(place(line) + ": " + cause);
}

}  // namespace longstride::io
