add_library(wg_spool STATIC spool/reader.cpp)

if(NOT WARPGLASS_HAS_CUDA)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS inject/*.cpp)
add_library(warpglass-collector MODULE ${sources})
target_link_libraries(warpglass-collector PRIVATE wg_cuda_headers Threads::Threads)
set_source_files_properties(inject/cupti_locator.cpp PROPERTIES
    COMPILE_DEFINITIONS WARPGLASS_BUILD_TOOLKIT="$<$<NOT:$<BOOL:${WARPGLASS_STATIC}>>:${WARPGLASS_TOOLKIT_DIR}>")
# It exports two symbols, is never unloaded, and brings its own C++ library, so it fits into any program.
target_link_options(warpglass-collector PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/inject/exports.map" "LINKER:-z,nodelete"
    "$<$<NOT:$<BOOL:${WARPGLASS_SANITIZE}>>:-static-libstdc++;LINKER:--no-undefined,--gc-sections>")

add_executable(warpglass-probe probe/main.cpp)
target_link_libraries(warpglass-probe PRIVATE wg_cuda_headers)

set_target_properties(warpglass-collector warpglass-probe PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGLASS_PRIVATE_DIR}"
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGLASS_PRIVATE_DIR}")
install(TARGETS warpglass-collector warpglass-probe DESTINATION "${WARPGLASS_PRIVATE_DIR}")
