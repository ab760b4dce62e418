/* What a shared library exports to have its SpGEMM timed beside Longstride's, with --peer.
 * It needs neither Kokkos nor Longstride. See docs/peers.md. */
#ifndef LONGSTRIDE_PEER_H
#define LONGSTRIDE_PEER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Indices start at 0, and the columns of each row ascend strictly. */
struct LongstridePeerCsr {
  int32_t row_count;
  int32_t column_count;
  int32_t entry_count;
  int32_t* offsets; /* row_count + 1 of them. */
  int32_t* columns;
  double* values;
  void* owner; /* Of a product: whatever the peer needs to release it. */
};

/* One line for the report, such as the commit and the settings. */
const char* longstride_peer_description(void);

/* Sets all of `c` to a b, in memory that it allocates, and returns NULL. Or returns why it cannot.
 * All arrays lie in `memory`, which is "Host", "Cuda", "HIP" or "SYCLDeviceUSM". */
const char* longstride_peer_multiply(const char* memory, const struct LongstridePeerCsr* a,
                                     const struct LongstridePeerCsr* b,
                                     struct LongstridePeerCsr* c);

/* Frees a product, outside the clock. */
void longstride_peer_release(struct LongstridePeerCsr* c);

#ifdef __cplusplus
}
#endif

#endif
