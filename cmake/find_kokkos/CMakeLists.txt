# Configures only if a recent enough Kokkos is installed; scripts/setup asks.
cmake_minimum_required(VERSION 3.22)
project(FindKokkos CXX)
include(../LongstrideKokkos.cmake)
