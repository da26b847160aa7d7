cmake_minimum_required(VERSION 3.24)
project(host LANGUAGES CXX)

set(TYKE_OPS Add Relu)
set(TYKE_TYPES float)
add_subdirectory("${TYKE_CHECKOUT}" tyke)

add_executable(selected ../selected.cpp)
target_link_libraries(selected PRIVATE tyke::kernels)
