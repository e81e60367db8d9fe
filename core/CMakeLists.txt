file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(wg_core STATIC ${sources})
target_link_libraries(wg_core
    PUBLIC $<IF:$<BOOL:${WARPGLASS_STATIC}>,fmt::fmt-header-only,fmt::fmt> Threads::Threads
    PRIVATE wg_spool wg_c_libraries nlohmann_json::nlohmann_json)
target_link_options(wg_core INTERFACE $<$<BOOL:${WARPGLASS_STATIC}>:-static>)
