find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(CheckLinkerFlag)
include(GoogleTest)

# One folder below the prefix, like bin/, so that tests find the product's parts as the product does.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_library(wg_test_support STATIC support/detailed_session.cpp support/harness.cpp support/kernel_reports.cpp
    support/loop_sessions.cpp
    support/pretend_cuda.cpp support/sample_packing.cpp support/sample_sessions.cpp support/sample_traces.cpp
    support/sample_xla.cpp support/ssh_host.cpp support/torch_python.cpp)
target_link_libraries(wg_test_support PUBLIC wg_core GTest::gmock GTest::gtest nlohmann_json::nlohmann_json)
add_library(wg_test_main OBJECT support/main.cpp)
target_link_libraries(wg_test_main PUBLIC wg_test_support)

function(add_test_folder folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(${folder}-tests ${sources})
    target_link_libraries(${folder}-tests PRIVATE wg_test_support ${ARGN})
    # Optimising their macros would take longer than running them.
    target_compile_options(${folder}-tests PRIVATE -O0)
    add_dependencies(${folder}-tests warpglass)
    gtest_discover_tests(${folder}-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
        PROPERTIES LABELS ${folder} ENVIRONMENT "WARPGLASS_SOURCE_DIR=${PROJECT_SOURCE_DIR}")
endfunction()

add_library(wg_fuzz_targets STATIC fuzz/targets.cpp fuzz/database_edits.cpp)
target_link_libraries(wg_fuzz_targets PUBLIC wg_test_support wg_c_libraries)
# Always compiled, so that it is always checked; only Clang can link it.
add_library(wg_fuzz_main OBJECT fuzz/main.cpp)
target_link_libraries(wg_fuzz_main PUBLIC wg_fuzz_targets)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_executable(warpglass-fuzz EXCLUDE_FROM_ALL)
    target_link_libraries(warpglass-fuzz PRIVATE wg_fuzz_main -fsanitize=fuzzer)
endif()

add_test_folder(core wg_test_main wg_fuzz_targets rapidcheck)
add_test_folder(app wg_test_main)
add_library(no-locks MODULE support/no_locks.cpp)
target_compile_options(no-locks PRIVATE -fvisibility=default -fno-sanitize=all)
add_dependencies(app-tests manual no-locks)
set_source_files_properties(app/install_test.cpp PROPERTIES COMPILE_DEFINITIONS CMAKE_COMMAND="${CMAKE_COMMAND}")

set(tested_cupti "${CUPTI_LIBRARY}")
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13.2)
    # Its CUPTI does not start with no driver, so ./dev test fetches one that does.
    set(tested_cupti "${PROJECT_SOURCE_DIR}/.toolkit/cupti130/nvidia/cu13/lib/libcupti.so.13")
endif()

if(WARPGLASS_GUI)
    add_test_folder(ui wg_ui Qt6::Test)
    add_executable(debuggee support/debuggee.cpp)
    add_executable(debuggee-bare support/debuggee.cpp)
    target_compile_options(debuggee PRIVATE -O0 -g2)
    target_compile_options(debuggee-bare PRIVATE -g0)
    # The cache would give it another checkout's path.
    set_target_properties(debuggee PROPERTIES CXX_COMPILER_LAUNCHER "")
    add_dependencies(ui-tests warpglass-gui debuggee debuggee-bare)
    set_source_files_properties(ui/kernel_test.cpp ui/debug_test.cpp PROPERTIES COMPILE_DEFINITIONS TOOLKIT_CUPTI="${tested_cupti}")
    add_executable(warpglass-bench bench/main.cpp bench/frames.cpp bench/opening.cpp bench/synthetic_trace.cpp)
    target_link_libraries(warpglass-bench PRIVATE wg_ui)
endif()

if(WARPGLASS_HAS_CUDA)
    add_library(stand-in-cupti MODULE support/stand_in_cupti.cpp support/stand_in_graphs.cpp support/stand_in_profiler.cpp)
    add_executable(scripted-cuda-program support/scripted_cuda_program.cpp saxpy.cubin)
    add_custom_command(OUTPUT saxpy.cubin DEPENDS support/saxpy.cu
        COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -cubin -lineinfo -arch=sm_90 -o saxpy.cubin "${CMAKE_CURRENT_SOURCE_DIR}/support/saxpy.cu")
    add_library(stand-in-driver MODULE support/stand_in_driver.cpp)
    # The collector looks for a loaded library of that name.
    target_link_options(stand-in-driver PRIVATE LINKER:-soname,libcuda.so.1)
    add_executable(nvtx-program support/nvtx_program.cpp)
    add_executable(nvtx-payload-program support/nvtx_payload_program.cpp)
    add_executable(threaded-program support/threaded_program.cpp)
    add_executable(job-program support/job_program.cpp)
    add_library(nvtx-library MODULE support/nvtx_library.cpp)
    # For Python to launch through.
    add_library(scripted-cuda-library MODULE support/scripted_cuda_program.cpp)
    add_executable(sampled-program support/sampled_program.cpp)
    target_compile_options(sampled-program PRIVATE -O2 -fomit-frame-pointer -fno-sanitize=all)
    target_link_options(sampled-program PRIVATE -fno-sanitize=all)
    # For call stacks: their lines and inlined calls, under their real paths.
    foreach(target scripted-cuda-program sampled-program)
        target_compile_options(${target} PRIVATE -g2)
        set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "")
    endforeach()
    foreach(target stand-in-cupti stand-in-driver scripted-cuda-program nvtx-program nvtx-payload-program job-program
            threaded-program nvtx-library scripted-cuda-library sampled-program)
        target_link_libraries(${target} PRIVATE wg_cuda_headers Threads::Threads)
    endforeach()
    add_test_folder(collector wg_test_main wg_cuda_headers)
    add_dependencies(collector-tests warpglass-collector warpglass-probe stand-in-cupti stand-in-driver
        scripted-cuda-program nvtx-program nvtx-payload-program job-program nvtx-library scripted-cuda-library sampled-program)
    add_dependencies(app-tests warpglass-collector job-program)
    check_linker_flag(CXX -fsanitize=address WARPGLASS_HAS_ASAN)
    if(WARPGLASS_HAS_ASAN AND NOT WARPGLASS_SANITIZE)
        add_executable(sanitized-program support/sanitized_program.cpp)
        target_compile_options(sanitized-program PRIVATE -fsanitize=address)
        target_link_libraries(sanitized-program PRIVATE wg_cuda_headers Threads::Threads -fsanitize=address)
        add_dependencies(collector-tests sanitized-program)
    endif()
    target_compile_definitions(collector-tests PRIVATE
        TOOLKIT_CUPTI="${tested_cupti}" CUPTI_HEADERS="${CUPTI_INCLUDE_DIR}")
    set_source_files_properties(collector/mpi_test.cpp PROPERTIES COMPILE_DEFINITIONS
        NVTX_HEADERS="$<JOIN:$<TARGET_PROPERTY:wg_cuda_headers,INTERFACE_INCLUDE_DIRECTORIES>,:>")
    set_source_files_properties(collector/doctor_test.cpp collector/sampling_test.cpp PROPERTIES
        COMPILE_DEFINITIONS TOOLKIT_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
endif()

if(CMAKE_CUDA_COMPILER_LOADED)
    add_executable(gpu-workloads gpu/workloads.cu)
    target_link_libraries(gpu-workloads PRIVATE wg_cuda_headers)
    target_compile_options(gpu-workloads PRIVATE -g -lineinfo)
    target_link_options(gpu-workloads PRIVATE -static-libstdc++ LINKER:--gc-sections)
    add_library(bare-cupti MODULE support/bare_cupti.cpp)
    target_link_libraries(bare-cupti PRIVATE wg_cupti_access -static-libstdc++)
    add_test_folder(gpu wg_test_main)
    add_dependencies(gpu-tests warpglass-collector warpglass-probe pipeline bugs gpu-workloads bare-cupti)

    if(WARPGLASS_STATIC)
        install(TARGETS gpu-tests bare-cupti DESTINATION tests COMPONENT checks)
        # Not as a target, which would be stripped of the lines that the checks look for.
        install(PROGRAMS $<TARGET_FILE:gpu-workloads> DESTINATION tests COMPONENT checks)
        install(PROGRAMS gpu/run-gpu-checks DESTINATION . COMPONENT checks)
    endif()
endif()

add_custom_target(kit)
add_dependencies(kit warpglass manual)
if(TARGET gpu-tests)
    add_dependencies(kit gpu-tests)
endif()
