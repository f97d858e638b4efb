cmake_minimum_required(VERSION 3.25)
project(release LANGUAGES CXX)

find_package(wigner_sim REQUIRED)
add_executable(release release.cpp)
target_link_libraries(release PRIVATE wigner_sim::wigner_sim)
