cmake_minimum_required(VERSION 3.20)
project(latentfit_examples C CXX)
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)

find_package(latentfit REQUIRED)

add_executable(predict predict.c)
target_link_libraries(predict PRIVATE latentfit::static)

add_executable(recalibrate recalibrate.cpp)
target_link_libraries(recalibrate PRIVATE latentfit::latentfit)
