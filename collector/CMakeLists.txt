file(GLOB sources CONFIGURE_DEPENDS spool/*.cpp)
add_library(wg_spool STATIC ${sources})
set_target_properties(wg_spool PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

if(NOT WARPGLASS_HAS_CUDA)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS common/*.cpp)
add_library(wg_cupti_access STATIC ${sources})
target_link_libraries(wg_cupti_access PUBLIC wg_cuda_headers)
set_source_files_properties(common/cupti_locator.cpp PROPERTIES
    COMPILE_DEFINITIONS WARPGLASS_BUILD_TOOLKIT="$<$<NOT:$<BOOL:${WARPGLASS_STATIC}>>:${WARPGLASS_TOOLKIT_DIR}>")

file(GLOB sources CONFIGURE_DEPENDS inject/*.cpp)
add_library(warpglass-collector MODULE ${sources})
target_link_libraries(warpglass-collector PRIVATE wg_cupti_access wg_spool Threads::Threads)
# It exports three symbols, is never unloaded, and brings its own C++ library, so it fits into any program.
target_link_options(warpglass-collector PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/inject/exports.map" "LINKER:-z,nodelete")
if(NOT WARPGLASS_SANITIZE)
    target_link_options(warpglass-collector PRIVATE -static-libstdc++ LINKER:--no-undefined,--gc-sections)
endif()

file(GLOB sources CONFIGURE_DEPENDS probe/*.cpp)
add_executable(warpglass-probe ${sources})
target_link_libraries(warpglass-probe PRIVATE wg_cupti_access)
target_link_options(warpglass-probe PRIVATE "$<$<BOOL:${WARPGLASS_STATIC}>:-static-libstdc++;LINKER:--gc-sections>")

set_target_properties(wg_cupti_access warpglass-collector warpglass-probe PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGLASS_PRIVATE_DIR}"
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGLASS_PRIVATE_DIR}")
install(TARGETS warpglass-collector warpglass-probe DESTINATION "${WARPGLASS_PRIVATE_DIR}")
