find_package(Threads REQUIRED)

# Compiled once for both libraries, so that the one benchmarked is the one installed.
file(GLOB sources CONFIGURE_DEPENDS *.c kernels/*.c core/*.c graph/*.c)
add_library(knap_objects OBJECT ${sources})
set_target_properties(knap_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(knap_objects PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(knap_objects PRIVATE KNAP_VERSION="${PROJECT_VERSION}")
# The kernels rely on the vectoriser, in every build type.
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.c)
set_property(SOURCE ${kernels} PROPERTY COMPILE_OPTIONS -O3)

# Users see these alone, not the private headers beside them.
set(public_headers ${CMAKE_CURRENT_BINARY_DIR}/include)
configure_file(knap.h ${public_headers}/knap.h COPYONLY)
configure_file(graph/knap_graph.h ${public_headers}/knap_graph.h COPYONLY)

add_library(knap SHARED $<TARGET_OBJECTS:knap_objects>)
add_library(knap_static STATIC $<TARGET_OBJECTS:knap_objects>)
set_target_properties(knap PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
set_target_properties(knap_static PROPERTIES OUTPUT_NAME knap)
foreach(library knap knap_static)
  add_library(knap::${library} ALIAS ${library})
  target_link_libraries(${library} PRIVATE Threads::Threads m)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:$<$<BOOL:${PROJECT_IS_TOP_LEVEL}>:${CMAKE_CURRENT_SOURCE_DIR}>>
    $<BUILD_INTERFACE:${public_headers}>)
endforeach()

if(SKBUILD)
  install(FILES $<TARGET_FILE:knap> DESTINATION knapbench RENAME libknap.so COMPONENT python)
elseif(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(KNAP_HARNESS)
  add_subdirectory(ilp)
endif()

if(KNAP_TESTS)
  knap_add_tests(knap_static Threads::Threads m)
  # A second `core`, whose rules can be switched off. It takes the place of the library's own.
  file(GLOB core_sources CONFIGURE_DEPENDS core/*.c)
  add_library(core_testing OBJECT ${core_sources}
              tests/core/checker.c tests/core/oracle.c tests/core/switches.c)
  target_compile_definitions(core_testing PUBLIC CORE_TESTING)
  target_link_libraries(core_testing PUBLIC knap_static Threads::Threads m)
  add_executable(core_differential tests/core/differential.c)
  target_link_libraries(core_differential PRIVATE core_testing PkgConfig::CMOCKA)
  add_test(NAME core_differential COMMAND core_differential)
  if(KNAP_HARNESS)
    add_executable(measure_core tests/core/measure.c)
    target_link_libraries(measure_core PRIVATE core_testing generators)
  endif()
  # A sanitized library links only to a sanitized program.
  if(NOT KNAP_SANITIZE)
    add_test(NAME test_linking COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/tests/test_linking.sh
                                       ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
    set_tests_properties(test_linking PROPERTIES ENVIRONMENT "CC=${CMAKE_C_COMPILER};LC_ALL=C")
  endif()
endif()
