#pragma once
#include "partition/build_graph.hpp"
