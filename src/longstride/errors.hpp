#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace longstride {

/// Base of every error that Longstride throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Extents that do not fit together, or an index outside its extent.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// An output that shares elements with an input, or with itself.
class OverlapError : public Error {
 public:
  using Error::Error;
};

/// Sparse offsets or columns that are invalid, or are not the ones a plan was made for.
class StructureError : public Error {
 public:
  using Error::Error;
};

/// A missing or zero diagonal entry or pivot, or factors that are not finite.
class SingularError : public Error {
 public:
  /// About `row`.
  SingularError(const std::string& message, std::int64_t row) : Error(message), row_(row) {}
  /// The first such row, or in a batch the first such matrix, counted from 0.
  [[nodiscard]] std::int64_t row() const noexcept { return row_; }

 private:
  std::int64_t row_;
};

/// A count or index that the chosen integer type cannot hold.
class OverflowError : public Error {
 public:
  using Error::Error;
};

/// A request for more memory than there is.
class MemoryError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be opened, understood or written.
class FileError : public Error {
 public:
  using Error::Error;
};

}  // namespace longstride
