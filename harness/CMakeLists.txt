enable_language(CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(benchmark 1.6.1 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(SQLite3 3.35 REQUIRED)

set(stamp ${CMAKE_CURRENT_BINARY_DIR}/build_stamp.h)
add_custom_target(build_stamp BYPRODUCTS ${stamp}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${stamp}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/stamp.cmake VERBATIM)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
get_directory_property(options COMPILE_OPTIONS)
list(FILTER options INCLUDE REGEX "^-f")
list(JOIN options " " options)
string(STRIP "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}} ${options}" flags)
set(data_dir ${CMAKE_INSTALL_DATADIR}/knapbench)
file(RELATIVE_PATH data_from_bin /${CMAKE_INSTALL_BINDIR} /${data_dir})
set_property(SOURCE base/build.c PROPERTY COMPILE_DEFINITIONS
  BUILD_COMPILER="${CMAKE_C_COMPILER_ID}\ ${CMAKE_C_COMPILER_VERSION}" "BUILD_FLAGS=\"${flags}\""
  DATA_FROM_BIN="${data_from_bin}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cc)
list(FILTER sources EXCLUDE REGEX "/harness/(cli|tests|tests/[^/]*)/[^/]*$")
add_library(harness STATIC ${sources})
add_dependencies(harness build_stamp)
target_include_directories(harness PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(harness PUBLIC generators knap_ilp benchmark::benchmark ZLIB::ZLIB SQLite::SQLite3)
if(NOT KNAP_SANITIZE)
  pkg_check_modules(JEMALLOC REQUIRED IMPORTED_TARGET jemalloc)
  # jemalloc replaces only some of C++'s operators. Behind the C++ library it replaces none, so a
  # preloaded allocator gets a clear error instead of mixing two heaps.
  target_link_libraries(harness PUBLIC -l:libstdc++.so PkgConfig::JEMALLOC)
  target_compile_definitions(harness PRIVATE WITH_JEMALLOC)
endif()

file(GLOB command_files CONFIGURE_DEPENDS cli/*_command.c)
list(TRANSFORM command_files REPLACE ".*/(.*)_command.c" "COMMAND(\\1)\n" OUTPUT_VARIABLE commands)
list(JOIN commands "" commands)
file(CONFIGURE OUTPUT commands.inc CONTENT "${commands}")
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(knapbench ${cli_sources})
set_target_properties(knapbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(knapbench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(knapbench PRIVATE harness)

# The build tree links to the data, so that an edited suite or claim needs no rebuild.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/knapbench-data)
foreach(data harness/suites harness/pytorch generators/models generators/graphs plots results/paper.json)
  get_filename_component(name ${data} NAME)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${data} ${PROJECT_BINARY_DIR}/knapbench-data/${name}
       SYMBOLIC)
endforeach()

include(install.cmake)

if(KNAP_TESTS)
  # Test programs sit beside knapbench, where data_path() finds the data.
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  knap_add_tests(harness)
  # Tests of the command line, from outside.
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  file(GLOB scripts CONFIGURE_DEPENDS tests/test_*.py tests/*/test_*.py)
  foreach(script IN LISTS scripts)
    get_filename_component(name ${script} NAME_WE)
    add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -m pytest -q -p no:cacheprovider ${script})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT KNAPBENCH=$<TARGET_FILE:knapbench>)
  endforeach()
endif()
