cmake_minimum_required(VERSION 3.22)
project(finder LANGUAGES CXX)

# The package refuses a compiler before it reads anything that only an installation has.
set(solo_DIR ${CMAKE_CURRENT_SOURCE_DIR}/../../../cmake)
find_package(solo CONFIG REQUIRED)
