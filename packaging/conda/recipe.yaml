# The command, the Python module and the C++ library, on conda-forge's libraries:
#
#   rattler-build build --recipe packaging/conda --channel conda-forge --output-dir build/conda
context:
  version: "0.1.0"  # as in CMakeLists.txt, which the test below checks
  # Names of C++ test programs, which are then built and run too.
  cxx_tests: ${{ env.get("GRAPHBSP_CXX_TESTS", default="") }}

package:
  name: graphbsp
  version: ${{ version }}

source:
  path: ../..

build:
  script:
    file: build.sh
    env:
      CXX_TESTS: ${{ cxx_tests }}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=4.4
    - ninja
  host:
    - python
    - pip
    - pybind11
    - scikit-build-core >=1.1
    - openmpi >=5
    # With a parallel HDF5 comes an h5py that starts MPI when it is imported.
    - hdf5 * nompi*
    - libboost-devel
    - libboost-mpi
    - libarrow
    - libparquet
    - fmt
    - fast_float
    - libhwy
    - cli11
    - icu
    - libiconv
    - bzip2
    - liblzma-devel
    - zstd
    - isa-l
    - xxhash
    # Here too, so that an HDF5 is chosen for which there is an h5py.
    - h5py
    - if: cxx_tests
      then: [gtest, gmock]
  run:
    - python
    - numpy
    - h5py
    - matplotlib-base
    - pandas
    - scipy
  ignore_run_exports:
    from_package: [gtest, gmock]

tests:
  - python:
      imports: [graphbsp]
  - script:
      - graphbsp --version | grep -F ${{ version }}

about:
  summary: Personalized PageRank, random walks and graph analytics, on a laptop or a cluster
