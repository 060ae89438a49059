// The graphbsp command.
#pragma once

#include "src/run/session.hpp"

namespace graphbsp {

/// Returns the exit status.
int graphbsp_main(const Arguments& arguments);

}  // namespace graphbsp
