file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(wg_core STATIC ${sources})
target_link_libraries(wg_core
    PUBLIC $<IF:$<BOOL:${WARPGLASS_STATIC}>,fmt::fmt-header-only,fmt::fmt> Threads::Threads wg_spool
    PRIVATE wg_c_libraries Boost::headers nlohmann_json::nlohmann_json)
target_link_options(wg_core INTERFACE $<$<BOOL:${WARPGLASS_STATIC}>:-static>)

# The catalogue is compiled in, so that one executable is enough.
set(catalogue "${PROJECT_SOURCE_DIR}/resources/metrics.json")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${catalogue}")
file(READ "${catalogue}" catalogue_text)
file(CONFIGURE OUTPUT metrics_json.inc CONTENT "R\"json(@catalogue_text@)json\"\n" @ONLY)
set_source_files_properties(metrics/catalogue.cpp PROPERTIES
    INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}" COMPILE_OPTIONS -Wno-overlength-strings)
