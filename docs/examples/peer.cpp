// A peer for --peer: Gustavson's product on one host thread.
//
//   c++ -O3 -shared -fPIC -I perf_tests/peers docs/examples/peer.cpp -o libgustavson.so

#include <longstride_peer.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

namespace {

struct Product {
  std::vector<int32_t> offsets{0};
  std::vector<int32_t> columns;
  std::vector<double> values;
};

}  // namespace

const char* longstride_peer_description() { return "Gustavson's method on one thread"; }

const char* longstride_peer_multiply(const char* memory, const LongstridePeerCsr* a,
                                     const LongstridePeerCsr* b, LongstridePeerCsr* c) {
  if (std::strcmp(memory, "Host") != 0) return "this peer needs host memory";
  auto product = std::make_unique<Product>();
  auto& [offsets, columns, values] = *product;
  std::vector<double> sums(b->column_count);
  std::vector<int32_t> last_row(b->column_count, -1);
  for (int32_t row = 0; row < a->row_count; ++row) {
    for (int32_t i = a->offsets[row]; i < a->offsets[row + 1]; ++i) {
      for (int32_t j = b->offsets[a->columns[i]]; j < b->offsets[a->columns[i] + 1]; ++j) {
        const int32_t column = b->columns[j];
        if (last_row[column] != row) {
          last_row[column] = row;
          sums[column] = 0;
          columns.push_back(column);
        }
        sums[column] += a->values[i] * b->values[j];
      }
    }
    if (columns.size() > INT32_MAX) return "the product has too many entries";
    std::sort(columns.begin() + offsets.back(), columns.end());
    while (values.size() < columns.size()) values.push_back(sums[columns[values.size()]]);
    offsets.push_back(static_cast<int32_t>(columns.size()));
  }
  *c = {a->row_count,   b->column_count, offsets.back(),   offsets.data(),
        columns.data(), values.data(),   product.release()};
  return nullptr;
}

void longstride_peer_release(LongstridePeerCsr* c) { delete static_cast<Product*>(c->owner); }
