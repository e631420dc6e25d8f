# Third-party libraries. The presets link them statically, and scripts/build-libraries makes those
# under build/. A plain cmake run takes the ones that are installed.
option(CUDAUP_STATIC_LIBRARIES "Link the static libraries of scripts/build-libraries" OFF)
add_library(third_party INTERFACE)
if(NOT CUDAUP_STATIC_LIBRARIES)
  find_package(PkgConfig REQUIRED)
  find_package(Threads REQUIRED)
  foreach(package CLI11 nlohmann_json tomlplusplus yaml-cpp CURL LibArchive OpenSSL)
    find_package(${package} REQUIRED)
  endforeach()
  pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)
  pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
  target_compile_definitions(third_party INTERFACE PCRE2_CODE_UNIT_WIDTH=8)
  target_link_libraries(third_party INTERFACE CLI11::CLI11 nlohmann_json::nlohmann_json
    tomlplusplus::tomlplusplus yaml-cpp::yaml-cpp CURL::libcurl LibArchive::LibArchive OpenSSL::Crypto
    PkgConfig::deflate PkgConfig::pcre2 Threads::Threads ${CMAKE_DL_LIBS})
  # Where GNU libiconv lies beside these, its header hides glibc's.
  find_library(iconv_library iconv)
  if(iconv_library)
    target_link_libraries(third_party INTERFACE "${iconv_library}")
  endif()
  return()
endif()

set(built "${PROJECT_SOURCE_DIR}/build/libraries/${CUDAUP_PLATFORM}")
target_include_directories(third_party SYSTEM INTERFACE "${built}/include")
target_compile_definitions(third_party INTERFACE CURL_STATICLIB LIBARCHIVE_STATIC
  PCRE2_STATIC YAML_CPP_STATIC_DEFINE PCRE2_CODE_UNIT_WIDTH=8)
target_link_directories(third_party INTERFACE "${built}/lib")
# The loader would look for the driver in the build machine's folder.
set(CMAKE_SKIP_RPATH ON)
if(WIN32)
  target_compile_definitions(third_party INTERFACE NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
  target_link_libraries(third_party INTERFACE
    curl yaml-cpp archive_static deflate pcre2-8 zstd bz2 lzma z
    ntdll ws2_32 crypt32 bcrypt secur32 iphlpapi setupapi winhttp)
  # GNU ld takes minutes over this many sections. GCC looks for lld only in the folders given by -B.
  find_program(lld ld.lld-22 REQUIRED)
  file(CREATE_LINK "${lld}" "${PROJECT_BINARY_DIR}/ld.lld" SYMBOLIC)
  target_link_options(third_party INTERFACE -static -fuse-ld=lld "-B${PROJECT_BINARY_DIR}")
else()
  foreach(name curl yaml-cpp ssl crypto archive deflate nettle pcre2-8 zstd bz2 lzma z)
    target_link_libraries(third_party INTERFACE "-l:lib${name}.a")
  endforeach()
  # glibc stays dynamic, or the driver could not be loaded.
  target_link_libraries(third_party INTERFACE dl pthread)
  target_link_options(third_party INTERFACE -static-libstdc++ -static-libgcc)
endif()
target_link_options(third_party INTERFACE -Wl,--gc-sections)
