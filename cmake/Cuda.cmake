# Sets WARPGLASS_HAS_CUDA, and wg_cuda_headers: the headers of CUDA, CUPTI and NVTX with no library behind them.

# ./dev puts a toolkit here on a machine that has none.
if(NOT CUDAToolkit_ROOT AND EXISTS "${PROJECT_SOURCE_DIR}/.toolkit/cuda/bin/nvcc")
    set(CUDAToolkit_ROOT "${PROJECT_SOURCE_DIR}/.toolkit/cuda")
endif()
find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND)
    cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH WARPGLASS_TOOLKIT_DIR)
    set(cupti_dir "${WARPGLASS_TOOLKIT_DIR}/extras/CUPTI")
    find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} "${cupti_dir}/include")
    find_library(CUPTI_LIBRARY NAMES cupti libcupti.so.13 libcupti.so.12
        HINTS "${CUDAToolkit_LIBRARY_DIR}" "${cupti_dir}/lib64")
endif()

if(CUDAToolkit_FOUND AND CUPTI_INCLUDE_DIR AND CUPTI_LIBRARY)
    set(WARPGLASS_HAS_CUDA ON)
    add_library(wg_cuda_headers INTERFACE)
    target_include_directories(wg_cuda_headers SYSTEM INTERFACE "${CUPTI_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
    target_link_libraries(wg_cuda_headers INTERFACE ${CMAKE_DL_LIBS})
else()
    set(WARPGLASS_HAS_CUDA OFF)
    message(WARNING "No CUDA Toolkit 12 or 13 with CUPTI was found, so the collector and the examples are left out: "
        "this build opens recordings but cannot make them. Run ./dev build, which fetches one, or set CUDAToolkit_ROOT.")
endif()

# Programs that need a GPU are not worth building a second time under the sanitizers.
if(WARPGLASS_HAS_CUDA AND NOT WARPGLASS_SANITIZE)
    set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
    set(CMAKE_CUDA_ARCHITECTURES all-major)
    set(CMAKE_CUDA_STANDARD 17)
    set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
    enable_language(CUDA)
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Wno-deprecated-gpu-targets>")
endif()
