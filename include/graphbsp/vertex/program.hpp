// All that a vertex program needs.
#pragma once

#include "graphbsp/core/error.hpp"
#include "graphbsp/run/job.hpp"
#include "graphbsp/vertex/aggregate.hpp"
#include "graphbsp/vertex/footprint.hpp"
#include "graphbsp/vertex/gather.hpp"
#include "graphbsp/vertex/pregel.hpp"
#include "graphbsp/vertex/spread.hpp"
#include "graphbsp/vertex/vertex_array.hpp"
