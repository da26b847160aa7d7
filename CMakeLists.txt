# For hosts that take tyke by add_subdirectory or FetchContent. tyke's own programs and tests are built by Meson.
cmake_minimum_required(VERSION 3.24)
project(tyke LANGUAGES CXX)

set(TYKE_TIER minimal CACHE STRING "Whose dependencies to look for: minimal, loader or checked")
include(packaging/tyke_targets.cmake)
tyke_add_targets("${TYKE_TIER}" "${CMAKE_CURRENT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}/src")
