#pragma once
#include "src/graph/edge_log.hpp"
