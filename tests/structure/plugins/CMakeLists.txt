cmake_minimum_required(VERSION 3.24)
project(plugin LANGUAGES CXX)

add_subdirectory("${TYKE_CHECKOUT}" tyke)

add_library(linked MODULE plugin.cpp)
target_link_libraries(linked PRIVATE tyke::kernels)

add_library(header_only MODULE EXCLUDE_FROM_ALL plugin.cpp)
target_link_libraries(header_only PRIVATE tyke::tyke)

add_executable(instruction_sets EXCLUDE_FROM_ALL instruction_sets.cpp)
target_link_libraries(instruction_sets PRIVATE tyke::kernels)
