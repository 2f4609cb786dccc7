# Settings for building SDL, which .cargo/config.toml passes to CMake.

# Only the static library is linked. Without these, every file is compiled again for the shared one.
set(SDL_SHARED OFF CACHE BOOL "" FORCE)
set(SDL_TEST_LIBRARY OFF CACHE BOOL "" FORCE)

# SDL only opens the window and passes on events, so optimising it would gain nothing.
set(CMAKE_C_FLAGS_RELEASE "-O0 -DNDEBUG" CACHE STRING "" FORCE)
set(SDL_ASSEMBLY OFF CACHE BOOL "" FORCE)
set(SDL_ASSERTIONS release CACHE STRING "" FORCE)
