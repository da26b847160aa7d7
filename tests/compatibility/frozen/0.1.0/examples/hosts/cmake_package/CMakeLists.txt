cmake_minimum_required(VERSION 3.24)
project(host LANGUAGES CXX)

set(TYKE_OPS Add Relu)
set(TYKE_TYPES float)
find_package(tyke 0.1 REQUIRED COMPONENTS loader)

add_executable(selected ../selected.cpp)
target_link_libraries(selected PRIVATE tyke::kernels)

add_executable(loading ../loading.cpp)
target_link_libraries(loading PRIVATE tyke::loader)
