cmake_minimum_required(VERSION 3.25)
project(Warpglass VERSION 0.1.0 LANGUAGES CXX)

option(WARPGLASS_GUI "Build the window" ON)
option(WARPGLASS_TESTS "Build the tests" ON)
set(WARPGLASS_SANITIZE "" CACHE STRING "The sanitizers to build with, as -fsanitize takes them")
option(WARPGLASS_STATIC "Link the command line statically, for the kit" OFF)
option(WARPGLASS_UNITY "Compile each folder as one unit" ON)

include(cmake/Toolchain.cmake)
include(cmake/Sources.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Cuda.cmake)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME headless)

add_subdirectory(collector)
add_subdirectory(core)
add_subdirectory(resources)
if(WARPGLASS_GUI)
    add_subdirectory(ui)
endif()
add_subdirectory(app)

# What a user runs, without the tests and the man page.
add_custom_target(product)
foreach(part warpglass warpglass-gui warpglass-collector warpglass-probe pipeline bugs)
    if(TARGET ${part})
        add_dependencies(product ${part})
    endif()
endforeach()

if(WARPGLASS_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
include(cmake/Packaging.cmake)
