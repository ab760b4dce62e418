#pragma once

#include <vector>

#include "peers/longstride_peer.h"
#include "peers/peers.hpp"

// Peers that the user names with --peer.
namespace longstride::peers {

struct LoadedPeer {
  std::string contender;
  std::string description;
  decltype(&longstride_peer_multiply) multiply;
  decltype(&longstride_peer_release) release;
};

/// Loads each --peer=CONTENDER=LIBRARY and removes it from the arguments. Returns false after
/// printing why one cannot be loaded.
bool load_peers(int& argc, char** argv);

const std::vector<LoadedPeer>& loaded_peers();

/// The peer gets copies of the operands, so that one that changes them cannot pass the check.
Multiply<Matrix> loaded_spgemm(const LoadedPeer& peer, const Matrix& a, const Matrix& b);

}  // namespace longstride::peers
