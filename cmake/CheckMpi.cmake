# A site has several MPIs, and Boost.MPI works only with the one that it was built on. The wrong pair
# would otherwise fail at the end of the build, with a page of undefined symbols.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_LIBRARIES Boost::mpi MPI::MPI_CXX)
check_cxx_source_compiles([[
  #include <boost/mpi/communicator.hpp>
  int main() { boost::mpi::communicator ranks(MPI_COMM_WORLD, boost::mpi::comm_duplicate); }
]] GRAPHBSP_BOOST_FITS_MPI)
unset(CMAKE_REQUIRED_LIBRARIES)
if(NOT GRAPHBSP_BOOST_FITS_MPI)
  unset(GRAPHBSP_BOOST_FITS_MPI CACHE)
  message(FATAL_ERROR "The Boost.MPI in ${Boost_DIR} does not link with the MPI of "
    "${MPI_CXX_COMPILER}: use a Boost that was built on that MPI")
endif()
