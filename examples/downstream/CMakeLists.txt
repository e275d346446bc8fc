cmake_minimum_required(VERSION 3.25)
project(Downstream C CXX)

find_package(AtomicX 0.2 REQUIRED)

add_executable(driver driver.cpp)
target_link_libraries(driver PRIVATE AtomicX::Pipelines)

add_executable(client client.c)
target_link_libraries(client PRIVATE AtomicX::C)
