find_package(cmocka CONFIG REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test-support STATIC ${support_sources})
target_include_directories(test-support PUBLIC . ${PROJECT_SOURCE_DIR}/engine)
target_link_libraries(test-support PUBLIC graphrun-nodes ${CMOCKA_LIBRARIES})

# Each test_*.c is one program. It finds the library folder beside itself.
file(GLOB test_sources CONFIGURE_DEPENDS */test_*.c)
foreach(source ${test_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test-support)
    add_dependencies(${name} graphrun kernels)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

add_test(NAME test_installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/installed.sh
         ${CMAKE_COMMAND} ${CMAKE_BINARY_DIR} ${CMAKE_C_COMPILER})

# Plug-ins see the public header only, and link to nothing.
foreach(name running_sum no_node later_interface)
    add_library(plugin-${name} MODULE kernels/plugins/${name}.c)
    target_include_directories(plugin-${name} PRIVATE ${PROJECT_SOURCE_DIR}/engine/include)
    set_target_properties(plugin-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/test-plugins)
    add_dependencies(test_plugins plugin-${name})
endforeach()
