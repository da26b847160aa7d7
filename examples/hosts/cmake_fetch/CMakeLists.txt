cmake_minimum_required(VERSION 3.24)
project(host LANGUAGES CXX)

set(TYKE_TIER loader)
set(TYKE_OPS Conv Relu MaxPool Flatten Gemm Softmax)
set(TYKE_TYPES float)
include(FetchContent)
FetchContent_Declare(tyke GIT_REPOSITORY "${TYKE_URL}" GIT_TAG main)
FetchContent_MakeAvailable(tyke)

add_executable(direct ../direct.cpp)
target_link_libraries(direct PRIVATE tyke::tyke)

add_executable(running ../running.cpp)
target_link_libraries(running PRIVATE tyke::loader)
