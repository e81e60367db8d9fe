file(GLOB sources CONFIGURE_DEPENDS spool/*.cpp)
add_library(wg_spool STATIC ${sources})
set_target_properties(wg_spool PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

if(NOT WARPGLASS_HAS_CUDA)
    return()
endif()

# Linked against no library, so that it asks for no version of one: a preloaded library that did would stop a process
# with an older glibc from starting. There, dlsym and the threads' keys are in libraries of their own.
function(add_preloaded_library name folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_library(${name} MODULE ${sources})
    target_compile_options(${name} PRIVATE -O2 -fno-exceptions -fno-stack-protector -fno-sanitize=all
        -U_GLIBCXX_ASSERTIONS -U_FORTIFY_SOURCE)
    target_link_options(${name} PRIVATE -nostdlib -fno-sanitize=all LINKER:-z,now,-z,nodelete,--no-as-needed)
    target_link_libraries(${name} PRIVATE -l:libdl.so.2 -l:libpthread.so.0)
endfunction()
add_preloaded_library(warpglass-timers timers)
add_preloaded_library(warpglass-mpi mpi/preload)

file(GLOB sources CONFIGURE_DEPENDS common/*.cpp)
add_library(wg_cupti_access STATIC ${sources})
target_link_libraries(wg_cupti_access PUBLIC wg_cuda_headers)
set_source_files_properties(common/cupti_locator.cpp PROPERTIES
    COMPILE_DEFINITIONS WARPGLASS_BUILD_TOOLKIT="$<$<NOT:$<BOOL:${WARPGLASS_STATIC}>>:${WARPGLASS_TOOLKIT_DIR}>")

file(GLOB sources CONFIGURE_DEPENDS inject/*.cpp mpi/*.cpp pytorch/*.cpp)
add_library(warpglass-collector MODULE ${sources})
target_link_libraries(warpglass-collector PRIVATE wg_cupti_access wg_spool Threads::Threads)
# It exports only its entry points, is never unloaded, and brings its own C++ library, so it fits into any program.
target_link_options(warpglass-collector PRIVATE
    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/inject/exports.map" "LINKER:-z,nodelete")
if(NOT WARPGLASS_SANITIZE)
    target_link_options(warpglass-collector PRIVATE -static-libstdc++ LINKER:--no-undefined,--gc-sections)
endif()

file(GLOB sources CONFIGURE_DEPENDS probe/*.cpp)
add_executable(warpglass-probe ${sources})
target_link_libraries(warpglass-probe PRIVATE wg_cupti_access)
target_link_options(warpglass-probe PRIVATE "$<$<BOOL:${WARPGLASS_STATIC}>:-static-libstdc++;LINKER:--gc-sections>")

set_target_properties(wg_cupti_access warpglass-collector warpglass-timers warpglass-mpi warpglass-probe PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGLASS_PRIVATE_DIR}"
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${WARPGLASS_PRIVATE_DIR}")
add_dependencies(warpglass-collector warpglass-timers warpglass-mpi)
install(TARGETS warpglass-collector warpglass-timers warpglass-mpi warpglass-probe DESTINATION "${WARPGLASS_PRIVATE_DIR}")

set(hook_folder "${PROJECT_BINARY_DIR}/${WARPGLASS_PRIVATE_DIR}/python")
foreach(file sitecustomize.py _warpglass_pytorch.py)
    configure_file(pytorch/python/${file} "${hook_folder}/${file}" COPYONLY)
endforeach()
file(WRITE "${hook_folder}/__pycache__" "A file of this name keeps Python from writing into the installation.\n")
install(DIRECTORY "${hook_folder}" DESTINATION "${WARPGLASS_PRIVATE_DIR}")
