set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

# The build tree has the layout of an installation, so the parts find each other in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(WARPGLASS_PRIVATE_DIR lib/warpglass)
set(WARPGLASS_DATA_DIR share/warpglass)

find_program(CCACHE ccache)
if(CCACHE)
    # Relative paths let one checkout use the results of another. By default the key also holds LANG and LC_*, so a
    # shell with another locale would find nothing.
    set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1
        CCACHE_SLOPPINESS=locale "${CCACHE}")
endif()

include_directories("${PROJECT_SOURCE_DIR}")
add_compile_definitions(WARPGLASS_VERSION="${PROJECT_VERSION}")
set(warnings -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wnon-virtual-dtor -Wno-missing-field-initializers)
# Only on the compiler that is tested: a newer one's new warning should not stop a user's build.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
    # GCC 12 raises these two falsely, inside std::string and std::optional.
    list(APPEND warnings -Werror -Wno-restrict -Wno-maybe-uninitialized)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")

if(WARPGLASS_SANITIZE)
    add_compile_options(-fsanitize=${WARPGLASS_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
    add_link_options(-fsanitize=${WARPGLASS_SANITIZE})
endif()
if(WARPGLASS_SANITIZE STREQUAL "thread")
    # The spool's one fence orders writes for another process, which it could not follow anyway.
    add_compile_options(-Wno-tsan)
endif()
