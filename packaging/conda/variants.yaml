# The oldest system that the package runs on: glibc 2.28, as in Red Hat 8.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
c_compiler_version: ["16"]
cxx_compiler_version: ["16"]
