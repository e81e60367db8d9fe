file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
add_library(wg_ui STATIC ${headers})
add_sources(wg_ui .)
set_target_properties(wg_ui PROPERTIES AUTOMOC ON)
target_link_libraries(wg_ui PUBLIC wg_core Qt6::Widgets PRIVATE Qt6::Svg Qt6::DBus QCustomPlotQt6::QCustomPlotQt6)

file(GLOB assets CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/resources/icons/*.svg" "${PROJECT_SOURCE_DIR}/resources/*.qss")
qt_add_resources(wg_ui assets PREFIX / BASE "${PROJECT_SOURCE_DIR}/resources" FILES ${assets})

# GCC 12 vectorises the pixel loops only from this level on.
set_source_files_properties(timeline/lane_painter.cpp PROPERTIES COMPILE_OPTIONS -O3)
