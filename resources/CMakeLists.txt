set(data "${PROJECT_BINARY_DIR}/${WARPGLASS_DATA_DIR}")
foreach(demo demo.wgdb demo-tuned.wgdb demo-pytorch.wgdb demo-ranks.wgdb)
    configure_file(demos/${demo} "${data}/${demo}" COPYONLY)
    install(FILES demos/${demo} DESTINATION "${WARPGLASS_DATA_DIR}")
endforeach()

# The demos show these too, so they come with a build that has no toolkit.
foreach(source bugs.cu cuda_check.h pipeline.cpp pipeline_kernels.cu pipeline_kernels.h pipeline_shape.h ranks.py train.py)
    configure_file(examples/${source} "${data}/examples/${source}" COPYONLY)
    install(FILES examples/${source} DESTINATION "${WARPGLASS_DATA_DIR}/examples")
endforeach()

if(WARPGLASS_GUI)
    install(FILES desktop/org.warpglass.Warpglass.desktop DESTINATION share/applications COMPONENT window)
    install(FILES desktop/org.warpglass.Warpglass.metainfo.xml DESTINATION share/metainfo COMPONENT window)
    install(FILES desktop/warpglass.xml DESTINATION share/mime/packages COMPONENT window)
    install(FILES icons/warpglass.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT window)
endif()

if(CMAKE_CUDA_COMPILER_LOADED)
    add_executable(pipeline examples/pipeline.cpp examples/pipeline_kernels.cu)
    add_executable(bugs examples/bugs.cu)
    target_compile_options(bugs PRIVATE -g -G -O0)
    target_compile_options(pipeline PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>")
    foreach(example pipeline bugs)
        target_link_libraries(${example} PRIVATE wg_cuda_headers)
        target_link_options(${example} PRIVATE -static-libstdc++ LINKER:--gc-sections)
        set_target_properties(${example} PROPERTIES
            RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGLASS_PRIVATE_DIR}/examples")
        # Not as a target, which would be stripped of the lines that the examples are there to show.
        install(PROGRAMS $<TARGET_FILE:${example}> DESTINATION "${WARPGLASS_PRIVATE_DIR}/examples")
    endforeach()
endif()
