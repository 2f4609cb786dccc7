# Settings for building SDL, which .cargo/config.toml passes to CMake. Only the static library is
# linked, and without these every source file is compiled a second time for the shared one.
set(SDL_SHARED OFF CACHE BOOL "" FORCE)
set(SDL_TEST_LIBRARY OFF CACHE BOOL "" FORCE)
