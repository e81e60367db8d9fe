add_executable(simulate-demo demo/simulate_demo.cpp)
target_link_libraries(simulate-demo PRIVATE wg_core)
set_target_properties(simulate-demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

set(demo "${PROJECT_BINARY_DIR}/${WARPGLASS_DATA_DIR}/demo.wgdb")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGLASS_DATA_DIR}")
add_custom_command(OUTPUT "${demo}" COMMAND simulate-demo "${demo}" DEPENDS simulate-demo COMMENT "Simulating the demo")
add_custom_target(demo ALL DEPENDS "${demo}")
install(FILES "${demo}" DESTINATION "${WARPGLASS_DATA_DIR}")

if(CMAKE_CUDA_COMPILER_LOADED)
    add_executable(pipeline examples/pipeline.cpp examples/pipeline_kernels.cu)
    target_link_libraries(pipeline PRIVATE wg_cuda_headers)
    target_link_options(pipeline PRIVATE -static-libstdc++ LINKER:--gc-sections)
    set_target_properties(pipeline PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGLASS_PRIVATE_DIR}/examples")
    install(TARGETS pipeline DESTINATION "${WARPGLASS_PRIVATE_DIR}/examples")
endif()
